// What a page keeps in the browser. Each tab has its own copy, and a place of its own on a shelf that outlasts it.

export interface Entry {
  key: string;
  /** When it was last changed. */
  time: number;
  text: string;
}

/** Gives undefined where the browser has no room, or allows no storage. */
function attempt<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** What this tab alone has kept under a name. */
export const keptInTab = (name: string): string | undefined =>
  attempt(() => sessionStorage.getItem(`limid.${name}`)) ?? undefined;

export function keepInTab(name: string, text: string): boolean {
  const store = (): boolean => {
    sessionStorage.setItem(`limid.${name}`, text);
    return true;
  };
  return attempt(store) ?? false;
}

/** An entry from before there were times has only its text. */
function entryAt(key: string): Entry | undefined {
  const stored = attempt(() => localStorage.getItem(key));
  const [head, time] = /^(\d+) /.exec(stored ?? "") ?? ["", 1];
  return stored ? { key, time: Number(time), text: stored.slice(head.length) } : undefined;
}

export class Shelf {
  /** The entry that this tab goes on from, as the tab last saw it. */
  private own?: Entry;
  /** An example that was merely opened has this key, and comes after all work. */
  private readonly exampleKey: string;
  /** What the tab had before a reload, or else the latest work of any tab. */
  readonly first?: string;

  constructor(private readonly name: string) {
    this.exampleKey = `limid.example.${name}`;
    const entries = this.entries();
    this.first = keptInTab(name) ?? (entries[0] ?? entryAt(this.exampleKey))?.text;
    this.own = entries.find(({ text }) => text === this.first);
    // Two tabs may start from one entry. When the other changes it, this one's version moves to a new place.
    addEventListener("storage", ({ key, newValue }) => {
      if (newValue !== null && key === this.own?.key) this.put(this.own.text);
    });
  }

  /** The latest first. */
  entries(): Entry[] {
    return (attempt(() => Object.keys(localStorage)) ?? [])
      .filter((key) => `${key}.`.startsWith(`limid.${this.name}.`))
      .flatMap((key) => entryAt(key) ?? [])
      .sort((a, b) => b.time - a.time);
  }

  /** The work that this tab is not showing. */
  others(): Entry[] {
    return this.entries().filter(({ key }) => key !== this.own?.key);
  }

  /** Leaves this tab's entry as it is, and goes on from another, or else in a new one. */
  turnTo(entry?: Entry): void {
    this.own = entry;
  }

  forget({ key }: Entry): void {
    localStorage.removeItem(key);
  }

  /** Returns false where the browser has no room for the text, or allows no storage. */
  keep(text: string, isExample: boolean): boolean {
    if (!keepInTab(this.name, text)) return false;
    if (!isExample) return this.put(text);
    this.turnTo();
    attempt(() => localStorage.setItem(this.exampleKey, text));
    return true;
  }

  private put(text: string): boolean {
    this.own ??= this.entries().find((entry) => entry.text === text);
    const { own } = this;
    const isIntact = own !== undefined && entryAt(own.key)?.text === own.text;
    if (isIntact && own.text === text) return true;
    const key = isIntact ? own.key : `limid.${this.name}.${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
    const time = own?.text === text ? own.time : Date.now();
    const store = (): boolean => {
      localStorage.setItem(key, `${time} ${text}`);
      this.own = { key, time, text };
      return true;
    };
    return attempt(store) ?? false;
  }
}
