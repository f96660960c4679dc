// Shares out resources by a priority list, as core/internal/quota does.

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
  return Object.keys(uses)
    .sort()
    .map((resource) => ({ resource, amounts: uses[resource], atMost: own(Object(atMost), resource) as number }));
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

/** Forgives rounding, so that 0.1 and 0.2 fit into 0.3. */
const within = (total: number, limit: number): boolean => total <= limit + 1e-9 * limit;

/** The action of each decision of a group, by its rank. */
export function grant(bids: Bid[]): Map<number, string> {
  const members = bids
    .map((bid) => ({ ...bid, uses: usesOf(bid), held: startOf(bid), hasMoved: false }))
    .sort((a, b) => a.quota.rank - b.quota.rank);
  const stock = new Map<string, { used: number; limit: number }>();
  for (const { uses, held } of members) {
    for (const { resource, amounts, atMost } of uses) {
      const { used = 0, limit = atMost } = stock.get(resource) ?? {};
      stock.set(resource, { used: used + amounts[held], limit: Math.min(limit, atMost) });
    }
  }
  // The sort is stable, so ties stay in the order of rank and action.
  const entries = members
    .flatMap((member) =>
      member.points.map((points, action) => ({ member, action, lead: points - member.points[member.held] })),
    )
    .filter(({ lead }) => lead > 0)
    .sort((a, b) => Number(b.lead > a.lead) - Number(b.lead < a.lead));
  for (const { member, action } of entries) {
    const changes = member.uses.map(({ resource, amounts }) => ({
      of: stock.get(resource) as { used: number; limit: number },
      by: amounts[action] - amounts[member.held],
    }));
    const fits = changes.every(({ of, by }) => by <= 0 || within(of.used + by, of.limit));
    const usesMore = changes.some(({ by }) => by > 0) && changes.every(({ by }) => by >= 0);
    if (!fits || (member.hasMoved && !usesMore)) continue;
    for (const { of, by } of changes) of.used += by;
    [member.held, member.hasMoved] = [action, true];
  }
  return new Map(members.map(({ quota, actions, held }) => [quota.rank, actions[held]]));
}
