// cocotb judges its own tests. Its log also tells of failures that were expected, and of errors that were injected.
import { Judge } from "../../judge/judge.ts";

const RECORD = /^ *(?:[\d.]+|-\.--)[fpnum]?s (DEBUG|INFO|WARNING|ERROR|CRITICAL) +(\S+) +(.*)/;
/** The further lines of a record are indented to the column of its message. */
const CONTINUATION = /^ {40}/;
const TOTALS = /\*\* TESTS=\d+ PASS=(\d+) FAIL=(\d+) SKIP=\d+/;

export class CocotbLog {
  /** The totals of the last run in which tests passed, of the first in which some failed, and of the first in which none ran. */
  pass: string | undefined;
  failedRun: string | undefined;
  idle: string | undefined;
  /** Judges what the tests logged below the level of an error. That alone does not overrule cocotb. */
  readonly remarks = new Judge({});
  /** What the running test has logged as an error, which counts unless the test is meant to fail. */
  #pending: string | undefined;
  #failure: string | undefined;
  #isInRecord = false;

  /** The first line that reports a failure. */
  get firstFailure(): string | undefined {
    return this.#failure ?? this.#pending;
  }

  /** Takes each line in turn, and says whether it is cocotb's. */
  read(line: string): boolean {
    const [, level, logger = "", message = ""] = RECORD.exec(line) ?? [];
    this.#isInRecord = level !== undefined || (this.#isInRecord && (CONTINUATION.test(line) || line === ""));
    if (!this.#isInRecord) return false;
    const [totals, passes, failures] = TOTALS.exec(line) ?? [];
    if (totals) {
      if (failures !== "0") this.failedRun ??= totals.slice(3);
      else if (passes === "0") this.idle ??= totals.slice(3);
      else this.pass = totals.slice(3);
    } else if (logger === "cocotb.regression") this.#readProgress(message, level);
    else if (level === "ERROR" || level === "CRITICAL") this.#pending ??= `${level} ${message}`;
    else if (level && !/^(?:gpi|cocotb|py\.warnings|\.\..*)$/.test(logger)) this.#readRemark(message);
    return true;
  }

  #readProgress(message: string, level: string | undefined): void {
    if (/ passed: .* as expected/.test(message)) this.#pending = undefined;
    this.#failure ??= this.#pending;
    this.#pending = undefined;
    if (/^\S+ failed\b/.test(message) || level === "ERROR" || level === "CRITICAL") this.#failure ??= message;
  }

  #readRemark(message: string): void {
    this.remarks.read(message);
    if (this.firstFailure !== undefined || !/\bFAIL(?:ED)?\b/.test(message)) return;
    // A test that logs a verdict in capitals means it, even if it forgets to assert.
    const judge = new Judge({});
    judge.read(message);
    if (judge.hasSeenFailure) this.#pending = message;
  }
}
