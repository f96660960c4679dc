// Shares out resources by a priority list, as core/internal/quota does.

import { choose, stretched } from "./knapsack.js";
import { own } from "./policy.js";
import type { Quota } from "./types.js";

/** One decision of a group, with the points of each action. */
export interface Bid {
  quota: Quota;
  actions: string[];
  points: number[];
}

interface Use {
  resource: string;
  amounts: number[];
  atMost: number;
}

/** A quota without `uses` has one resource, of which each action but the default takes 1. */
function usesOf({ quota: { uses, atMost, default: usual }, actions }: Bid): Use[] {
  if (!uses)
    return [{ resource: "", amounts: actions.map((action) => Number(action !== usual)), atMost: Number(atMost) }];
  return Object.entries(uses).map(([resource, amounts]) => ({
    resource,
    amounts,
    atMost: own(Object(atMost), resource) as number,
  }));
}

/** The action at which a decision starts: its default, or where that is forbidden the first of the cheapest. */
export function startOf(bid: Bid): number {
  const usual = bid.actions.indexOf(bid.quota.default);
  if (!bid.quota.uses || bid.points[usual] > -Infinity) return usual;
  const uses = usesOf(bid);
  const sums = bid.points.map((points, action) =>
    points > -Infinity ? uses.reduce((sum, { amounts }) => sum + amounts[action], 0) : Infinity,
  );
  return sums.reduce((best, sum, action) => (sum < sums[best] ? action : best), usual);
}

/** The same, or else the best action that uses no more than that. */
function freeActionOf(bid: Bid, uses: Use[]): number {
  const first = startOf(bid);
  const isFree = (action: number): boolean => uses.every(({ amounts }) => amounts[action] <= amounts[first]);
  return bid.points.reduce(
    (best, points, action) => (points > bid.points[best] && isFree(action) ? action : best),
    first,
  );
}

/** The action of each decision of a group, by its rank. */
export function grant(bids: Bid[]): Map<number, string> {
  const members = bids.map((bid) => ({ ...bid, uses: usesOf(bid) })).sort((a, b) => a.quota.rank - b.quota.rank);
  const limits = new Map<string, number>();
  for (const { resource, atMost } of members.flatMap(({ uses }) => uses)) {
    limits.set(resource, Math.min(limits.get(resource) ?? atMost, atMost));
  }
  const resources = [...limits.keys()].sort();
  const room = resources.map((resource) => stretched(limits.get(resource) as number));
  const actions = new Map<number, string>();
  const entries = members.map((member) => {
    const start = freeActionOf(member, member.uses);
    const amounts = resources.map((resource) => member.uses.find((use) => use.resource === resource)?.amounts);
    for (const [r, own] of amounts.entries()) room[r] -= own?.[start] ?? 0;
    actions.set(member.quota.rank, member.actions[start]);
    return member.actions.flatMap((action, k) => {
      const lead = member.points[k] - member.points[start];
      const changes = amounts.map((own) => (own ? own[k] - own[start] : 0));
      return lead > 0 ? [{ lead, changes, rank: member.quota.rank, action }] : [];
    });
  });
  const chosen = choose(
    entries.filter((own) => own.length > 0),
    room,
  );
  for (const { rank, action } of chosen) actions.set(rank, action);
  return actions;
}
