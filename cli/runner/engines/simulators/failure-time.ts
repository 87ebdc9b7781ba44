// The simulation time at which the first failure was printed, as far as the simulator has told it.
import type { Marks } from "./marks.ts";

/** How far a simulator's marks can be trusted. */
export interface Timing {
  /** True if some output has no mark, so that a time holds only for the line that it is in. */
  hasUnmarked?: boolean;
  /** The simulator's own messages, which have no mark, and the later line in which it may give their time. */
  reports?: { start: RegExp; time: RegExp };
}

export class FailureTime {
  time: number | undefined;
  readonly #marks: Marks;
  readonly #timing: Timing;
  #state: "waiting" | "inReport" | "done" = "waiting";
  #stampsSeen = 0;

  constructor(marks: Marks, timing: Timing) {
    this.#marks = marks;
    this.#timing = timing;
  }

  /** Takes each line of the output, after it has been judged. */
  read(line: string, hasSeenFailure: boolean): void {
    const isMarked = this.#marks.stamps > this.#stampsSeen;
    this.#stampsSeen = this.#marks.stamps;
    if (!hasSeenFailure || this.#state === "done") return;
    const { hasUnmarked, reports } = this.#timing;
    const isReport = reports?.start.test(line) ?? false;
    if (this.#state === "waiting") {
      if (isMarked || !(hasUnmarked || isReport)) this.time = this.#marks.time;
      this.#state = isReport ? "inReport" : "done";
    } else if (isMarked || isReport) this.#state = "done";
    else {
      const told = reports?.time.exec(line)?.[1];
      if (told === undefined) return;
      this.time = Number.isSafeInteger(Number(told)) ? Number(told) : undefined;
      this.#state = "done";
    }
  }
}
