// The lines that may report a failure, until a later pass shows that they did not.
import type { LineReport } from "./report.ts";

interface Open {
  line: string;
  test: string | undefined;
  /** Whether the log has yet to go on to another test. */
  isCurrent: boolean;
}

export class Doubts {
  #lasting: string | undefined;
  #suspect: Open | undefined;
  #topic: Open | undefined;
  #stall: string | undefined;

  /** The most serious doubtful line that no later pass has settled. */
  get line(): string | undefined {
    return this.#lasting ?? this.#suspect?.line ?? this.#topic?.line;
  }

  /** A line that says that the simulation gave up, with no pass after it. */
  get stall(): string | undefined {
    return this.#stall;
  }

  read(line: string, { failure, test }: Pick<LineReport, "failure" | "test">): void {
    for (const open of [this.#suspect, this.#topic])
      if (open && test !== undefined && test !== open.test) open.isCurrent = false;
    if (failure === "doubt") this.#lasting ??= line;
    if (failure === "stall") this.#stall ??= line;
    if (failure === "suspect" || failure === "stall") this.#suspect ??= { line, test, isCurrent: true };
    if (failure === "topic" || failure === "event") this.#topic ??= { line, test, isCurrent: true };
  }

  /** Some testbenches print "All tests passed" whatever happened. A count of their failures is worth more. */
  settle(line: string, { pass, countsNone }: Pick<LineReport, "pass" | "countsNone">): void {
    const [suspect, topic] = [this.#suspect, this.#topic];
    this.#stall = undefined;
    if (topic?.line !== line && (pass === "all" || (topic?.isCurrent && pass !== "count")))
      this.#topic = undefined;
    if (suspect?.line !== line && (countsNone || (suspect?.isCurrent && pass === "one")))
      this.#suspect = undefined;
  }
}
