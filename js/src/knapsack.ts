// Chooses at most one entry of each member within some room. It takes the same steps as core/internal/quota, so that both choose alike.

export interface Entry {
  lead: number;
  /** What it takes of each resource. */
  changes: number[];
}

/** An entry, or none, with its lead less what it pays. */
interface Option<E> {
  entry?: E;
  net: number;
}

const [PRICE_STEPS, PACE_DECAY, MOST_IN_DOUBT, MOST_BRANCHES] = [24, 0.85, 40, 1000];

/** Forgives rounding, so that 0.1 and 0.2 fit into 0.3. */
export const stretched = (limit: number): number => limit + 1e-9 * limit;

/** Above a total by more than rounding. */
const toBeat = (total: number): number => total + 1e-13 * total;

const descending = (a: number, b: number): number => Number(b > a) - Number(b < a);
const fits = ({ changes }: Entry, left: number[]): boolean =>
  changes.every((change, r) => change <= 0 || change <= left[r]);
const netOf = ({ lead, changes }: Entry, prices: number[]): number =>
  changes.reduce((net, change, r) => net - change * prices[r], lead);

function take({ changes }: Entry, left: number[], times = 1): void {
  for (let r = 0; r < left.length; r++) left[r] -= times * changes[r];
}

/** Goes down the list by lead, and then looks for a better choice where entries differ in size. */
export function choose<E extends Entry>(members: E[][], room: number[]): E[] {
  // The sort is stable, so ties stay in the order of the members.
  const list = members
    .flatMap((own) => own.map((entry) => ({ entry, own })))
    .sort((a, b) => descending(a.entry.lead, b.entry.lead));
  const [left, chosen] = [[...room], new Map<E[], E>()];
  let [total, isShort] = [0, false];
  for (const { entry, own } of list) {
    if (chosen.has(own)) continue;
    if (fits(entry, left)) {
      take(entry, left);
      chosen.set(own, entry);
      total += entry.lead;
    } else isShort = true;
  }
  const isEven = room.length === 1 && list.every(({ entry }) => entry.changes[0] === list[0].entry.changes[0]);
  return (isShort && !isEven && improve(members, room, total)) || [...chosen.values()];
}

/** Finds a price for each resource, with the bound that these give. */
function price(members: Entry[][], room: number[], total: number): { bound: number; prices: number[] } {
  const sizes = room.map((_, r) =>
    members.flat().reduce((most, { changes }) => Math.max(most, changes[r] * changes[r]), 0),
  );
  let prices = room.map(() => 0);
  let least = { bound: Infinity, prices };
  for (let step = 0, pace = 1; step < PRICE_STEPS; step++, pace *= PACE_DECAY) {
    const left = [...room];
    let bound = prices.reduce((sum, own, r) => sum + own * room[r], 0);
    for (const own of members) {
      let [best, most]: [Entry | undefined, number] = [undefined, 0];
      for (const entry of own) {
        const net = netOf(entry, prices);
        if (net > most) [best, most] = [entry, net];
      }
      bound += most;
      if (best) take(best, left);
    }
    if (bound < least.bound) least = { bound, prices };
    const slopes = left.map((own, r) => (sizes[r] > 0 && (own < 0 || prices[r] > 0) ? own / sizes[r] : 0));
    const norm = slopes.reduce((sum, slope, r) => sum + left[r] * slope, 0);
    if (!(norm > 0)) break;
    prices = prices.map((own, r) => Math.max(own - ((pace * (bound - total)) / norm) * slopes[r], 0));
  }
  return least;
}

/** Settles the members that the prices leave in little doubt, and searches the rest by branch and bound. */
function improve<E extends Entry>(members: E[][], room: number[], total: number): E[] | undefined {
  let { bound, prices } = price(members, room, total);
  const doubts = members
    .map((own): Option<E>[] => [{ net: 0 }, ...own.map((entry) => ({ entry, net: netOf(entry, prices) }))])
    .map((options) => options.sort((a, b) => descending(a.net, b.net)))
    .sort((a, b) => descending(a[0].net - a[1].net, b[0].net - b[1].net));
  const [left, held, settled] = [[...room], [] as E[], Math.max(doubts.length - MOST_IN_DOUBT, 0)];
  let [top, sum, branches] = [total, 0, 0];
  let best: E[] | undefined;
  for (const options of doubts.slice(0, settled)) {
    const { entry, net } = options.find(({ entry }) => !entry || fits(entry, left)) as Option<E>;
    bound -= options[0].net - net;
    if (!entry) continue;
    take(entry, left);
    held.push(entry);
    sum += entry.lead;
  }
  const branch = (depth: number, sum: number, bound: number): void => {
    if (sum > toBeat(top)) [top, best] = [sum, [...held]];
    if (depth === doubts.length) return;
    branches++;
    for (const { entry, net } of doubts[depth]) {
      const own = bound - (doubts[depth][0].net - net);
      if (!(own > toBeat(top)) || branches > MOST_BRANCHES) return;
      if (!entry) branch(depth + 1, sum, own);
      else if (fits(entry, left)) {
        take(entry, left);
        held.push(entry);
        branch(depth + 1, sum + entry.lead, own);
        held.pop();
        take(entry, left, -1);
      }
    }
  };
  branch(settled, sum, bound);
  return best;
}
