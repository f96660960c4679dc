// States that are numbers.

/** Go refuses a node with more. */
const MAX_STATES = 1e6;
const NUMERAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** The digits after the point in a number as JavaScript prints it. */
function decimalsOf(value: number): number {
  const [digits, exponent = 0] = String(value).split("e");
  return Math.max(0, (digits.split(".")[1]?.length ?? 0) - Number(exponent));
}

/** Gives a + times × b without the noise of floating point, so that 0.1 + 0.2 is 0.3. */
export function decimalSum(a: number, b: number, times = 1): number {
  const sum = a + times * b;
  if (Number.isInteger(a) && Number.isInteger(b)) return sum;
  return Number(Number(sum.toPrecision(15)).toFixed(Math.min(100, Math.max(decimalsOf(a), decimalsOf(b)))));
}

/** The states of a `range`, or none where Go will refuse it. */
export function rangeStates([from, to, stride = 1]: readonly number[]): string[] {
  if (![from, to, stride].every(Number.isFinite) || stride <= 0) return [];
  const length = Math.round((to - from) / stride) + 1;
  return length <= MAX_STATES ? Array.from({ length }, (_, k) => String(decimalSum(from, stride, k))) : [];
}

/** Sorts states from the least, if they all read as different numbers. */
export function risingStates(states: readonly string[]): string[] | undefined {
  if (!states.every((state) => NUMERAL.test(state) && Number.isFinite(Number(state)))) return undefined;
  const rising = [...states].sort((a, b) => Number(a) - Number(b));
  return rising.some((state, i) => Number(state) === Number(rising[i - 1])) ? undefined : rising;
}
