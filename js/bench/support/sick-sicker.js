// The Sick-Sicker cohort as one would write it by hand, for that one model. It shares nothing with limid.

const [STEPS, DISCOUNT] = [76, 1 / 1.03];
export const PRICE = 100000;
/** None, A, B and AB. */
export const THERAPIES = 4;

const normal = () => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());

/**
 * Marsaglia and Tsang (2000), for a shape of 1 or more.
 *
 * @param {number} shape
 */
function gamma(shape) {
  const d = shape - 1 / 3;
  for (const c = 1 / Math.sqrt(9 * d); ; ) {
    const [x, u] = [normal(), Math.random()];
    const root = 1 + c * x;
    const v = root * root * root;
    if (v > 0 && (u < 1 - 0.0331 * x * x * x * x || Math.log(u) < (x * x) / 2 + d * (1 - v + Math.log(v))))
      return d * v;
  }
}

/** @type {(a: number, b: number) => number} */
function beta(a, b) {
  const x = gamma(a);
  return x / (x + gamma(b));
}

export const draw = () => ({
  onset: gamma(30) / 200,
  recovery: gamma(60) / 120,
  worsening: gamma(84) / 800,
  death: gamma(20) * 1e-4,
  sickRisk: 3 * Math.exp(0.01 * normal()),
  sickerRisk: 10 * Math.exp(0.02 * normal()),
  slowing: 0.6 * Math.exp(0.02 * normal()),
  costWell: gamma(100) * 20,
  costSick: gamma(177.8) * 22.5,
  costSicker: gamma(225) * 66.7,
  costA: gamma(73.5) * 163.3,
  costB: gamma(86.2) * 150.8,
  lifeWell: beta(200, 3),
  lifeSick: beta(130, 45),
  lifeSicker: beta(230, 230),
  lifeOnA: beta(300, 15),
});

/**
 * Gives a function that runs the cohort under each therapy, and writes the years and the cost of each in turn.
 *
 * @param {number} tunnels
 * @returns {(p: ReturnType<typeof draw>, out: Float64Array, at: number) => void}
 */
export function cohortOf(tunnels) {
  const paces = Float64Array.from({ length: tunnels }, (_, k) =>
    tunnels > 1 ? ((0.08 * (k + 1)) ** 1.1 - (0.08 * k) ** 1.1) / 0.105 : 1,
  );
  const [sick, worsens, stays] = [0, 1, 2].map(() => new Float64Array(tunnels));
  return (p, out, at) => {
    const wellLives = Math.exp(-p.death);
    const sickLives = Math.exp(-p.death * p.sickRisk);
    const sickerLives = Math.exp(-p.death * p.sickerRisk);
    const keeps = wellLives * Math.exp(-p.onset);
    const recovers = sickLives * (1 - Math.exp(-p.recovery));
    for (let therapy = 0; therapy < THERAPIES; therapy++) {
      const drugs = (therapy & 1 ? p.costA : 0) + (therapy & 2 ? p.costB : 0);
      const lifeSick = therapy & 1 ? p.lifeOnA : p.lifeSick;
      for (let k = 0; k < tunnels; k++) {
        worsens[k] = sickLives * (1 - Math.exp(-paces[k] * p.worsening * (therapy & 2 ? p.slowing : 1)));
        stays[k] = sickLives - recovers - worsens[k];
        sick[k] = 0;
      }
      let well = 1;
      let sicker = 0;
      let years = 0;
      let cost = 0;
      for (let step = 0, weight = 1; step < STEPS; step++, weight *= DISCOUNT) {
        let allSick = 0;
        let worse = 0;
        let entering = well * (wellLives - keeps);
        for (let k = 0; k < tunnels; k++) {
          const share = sick[k];
          allSick += share;
          worse += share * worsens[k];
          sick[k] = entering;
          entering = share * stays[k];
        }
        sick[tunnels - 1] += entering;
        years += weight * (well * p.lifeWell + allSick * lifeSick + sicker * p.lifeSicker);
        cost += weight * (well * p.costWell + allSick * (p.costSick + drugs) + sicker * (p.costSicker + drugs));
        well = well * keeps + allSick * recovers;
        sicker = sicker * sickerLives + worse;
      }
      out[at + 2 * therapy] = years;
      out[at + 2 * therapy + 1] = cost;
    }
  };
}
