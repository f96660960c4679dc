// The mazes that this tab has shown, for Undo and Redo. The browser's history is too short, and holds other pages.

import { keepInTab, keptInTab } from "../storage.js";

const MOST_STEPS = 2000;

export class Trail {
  private addresses: string[] = [];
  private index = -1;

  constructor() {
    const [index, ...addresses] = keptInTab("trail")?.split(" ") ?? [];
    if (addresses[Number(index)]) [this.addresses, this.index] = [addresses, Number(index)];
  }

  /** The address that is one step back or ahead, if there is one. */
  peek(step: -1 | 1): string | undefined {
    return this.addresses[this.index + step];
  }

  move(step: -1 | 1): void {
    this.index += step;
    keepInTab("trail", [this.index, ...this.addresses].join(" "));
  }

  /** Goes to the address if it is a step away, as after Back, and otherwise adds it. */
  visit(address: string): void {
    const step = ([-1, 1] as const).find((step) => this.peek(step) === address);
    if (step) this.move(step);
    else this.add(address);
  }

  add(address: string): void {
    if (address === this.addresses[this.index]) return;
    this.addresses = [...this.addresses.slice(0, this.index + 1), address].slice(-MOST_STEPS);
    this.index = this.addresses.length - 2;
    this.move(1);
  }
}
