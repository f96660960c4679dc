// The page's end of the solver's thread. A thread with work that is no longer wanted is ended, and an idle one is kept.

import { isBusy, type News, type Stage } from "./answer.js";
import type { Draft } from "./draft.js";

/** What the thread is asked: a draft, and the pixels that the report's charts may take. */
export interface Order {
  draft: Draft;
  width: number;
}

/** How long a thread that is asked to stop may take over its report. */
const GRACE_MILLISECONDS = 4000;

export class Solver {
  private thread?: Worker;
  private stage: Stage = "done";
  private timer?: number;
  private isStopping = false;

  constructor(private readonly learn: (news: News) => void) {}

  /** Answers a draft after a delay, in place of any other. */
  start(order: Order, delay: number): void {
    this.abandon();
    this.timer = window.setTimeout(() => {
      this.thread ??= this.spawn();
      this.stage = "reading";
      this.thread.postMessage(order);
    }, delay);
  }

  /** Asks for the best so far, with its report. A second request, or a wait on anything but the search, ends the thread. */
  stop(): void {
    const end = (): void => {
      this.abandon();
      this.learn({ stage: "stopped" });
    };
    if (this.isStopping || !isBusy(this.stage) || this.stage === "reading") return void end();
    this.isStopping = true;
    this.thread?.postMessage("stop");
    if (this.stage !== "solving") this.timer = window.setTimeout(end, GRACE_MILLISECONDS);
  }

  private abandon(): void {
    clearTimeout(this.timer);
    if (isBusy(this.stage)) this.discard();
    this.stage = "done";
    this.isStopping = false;
  }

  private discard(): void {
    this.thread?.terminate();
    this.thread = undefined;
  }

  private spawn(): Worker {
    const thread = new Worker(new URL("./solver-thread.ts", import.meta.url), { type: "module" });
    thread.onmessage = ({ data }) => thread === this.thread && this.hear(data);
    thread.onerror = ({ message = "The solver did not load." }) => {
      if (thread !== this.thread) return;
      this.discard();
      this.hear({ stage: "failed", error: { code: "internal", message } });
    };
    return thread;
  }

  private hear(news: News): void {
    this.stage = news.stage ?? this.stage;
    if (!isBusy(this.stage) && this.isStopping) clearTimeout(this.timer);
    this.learn(news);
  }
}
