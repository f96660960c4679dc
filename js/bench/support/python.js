import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { root } from "./measure.js";

/**
 * LIMID_PYTHON names a Python that has the peer. Without it, micromamba installs one.
 *
 * @param {"pyagrum" | "quantecon"} peer
 */
export function findPython(peer = "pyagrum") {
  if (process.env.LIMID_PYTHON) return process.env.LIMID_PYTHON;
  const prefix = `${root}.cache/${peer}`;
  if (!existsSync(`${prefix}/bin/python`)) {
    try {
      execFileSync("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", "python=3.11", peer]);
    } catch {
      console.log(`Skipped: micromamba could not install ${peer}. Set LIMID_PYTHON to a Python that has it.`);
      return;
    }
  }
  return `${prefix}/bin/python`;
}

/**
 * Times pyAgrum on a model as `serialize` writes it: its solve, or with `cases` of evidence its marginals.
 *
 * @param {string} python
 * @param {string} model
 * @param {object[]} [cases]
 * @returns {{ value: number, milliseconds: number }}
 */
export function timePeer(python, model, cases) {
  const args = [`${root}js/bench/support/peer.py`, ...(cases ? [JSON.stringify(cases)] : [])];
  return JSON.parse(execFileSync(python, args, { input: model, encoding: "utf8" }));
}
