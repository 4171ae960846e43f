import { signal } from "@preact/signals-core";
import { abortable } from "./async.ts";

/** Runs work one piece at a time, in order. A piece whose signal aborts leaves the line at once. */
export class Turns {
  /** How many are in line, the running one included. */
  readonly length = signal(0);
  #last: Promise<unknown> = Promise.resolve();

  take<T>(work: () => Promise<T>, abort?: AbortSignal): Promise<T> {
    this.length.value++;
    const before = this.#last;
    const turn = abortable(before, abort)
      .then(() => abortable(work(), abort))
      .finally(() => this.length.value--);
    this.#last = Promise.allSettled([before, turn]).then(() => {});
    return turn;
  }
}
