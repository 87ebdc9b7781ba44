// The verdict on a simulation. Most testbenches exit 0 whatever happens, so their output counts too.
import { stripVTControlCharacters } from "node:util";
import { RE2JS } from "re2js";
import { clip, formatCount } from "../../../shared/base/text.ts";
import type { JobPlan } from "../../../shared/jobs/protocol/plan.ts";
import { Comparisons } from "./comparison.ts";
import { Doubts } from "./doubts.ts";
import type { ExpectedOutput } from "./expected-output.ts";
import { FailureCount } from "./failure-count.ts";
import { type LineReport, readReport } from "./report.ts";
import { Tally } from "./tally.ts";
import type { PassScope } from "./wording.ts";

export type Rules = Pick<JobPlan, "passPattern" | "failPattern" | "passOn" | "expect">;

/** How a simulation that exited by itself came to its end. `starved` means that it never reached its `$finish`. */
export type End = "finished" | "starved" | "stopped";

/** What the source says of the `$stop` that ended a simulation. */
export interface Stop {
  /** Whether every run that gets so far calls it. */
  isUnconditional: boolean;
  /** Whether its own block prints that line and goes on to it, with no further check between. */
  follows(printed: string): boolean;
}

export interface Judgement {
  passed: boolean | null;
  summary: string;
}

export interface JudgeOptions {
  expected?: ExpectedOutput;
  /** Whether the design printed a line, and not its testbench. */
  isFromDesign?: (line: string) => boolean;
}

/** How many lines that report anything may lie between an announced error and its report. */
const ANNOUNCEMENT_LASTS = 3;
/** A longer line is what several `$write` calls left, and is read a sentence at a time. */
const MAX_SENTENCE = 500;
/** What may follow a testbench's last result. */
const CLOSING_LINE = /^\W*$|\b(?:finish\w*|end(?:ed|ing)?|done|complete\w*|stop\w*|total|cycles|bye)\b/i;

const quote = (line: string) => `"${clip(stripVTControlCharacters(line).trim(), 300)}"`;
const failed = (reason: string): Judgement => ({ passed: false, summary: `Failed: ${reason}` });
const unclear = (reason: string): Judgement => ({ passed: null, summary: `No verdict: ${reason}` });
const passed = (reason: string): Judgement => ({ passed: true, summary: `Passed: ${reason}` });

/** Keeps a few lines, whatever the length of the log. */
export class Judge {
  readonly #rules: Rules;
  readonly #options: JudgeOptions;
  readonly #failPattern: RE2JS | undefined;
  readonly #passPattern: RE2JS | undefined;
  readonly #doubts = new Doubts();
  readonly #tally = new Tally();
  readonly #comparisons = new Comparisons();
  readonly #failures = new FailureCount();
  #failure: string | undefined;
  /** The design's first error message, which its testbench may have provoked. */
  #complaint: string | undefined;
  #pass: { line: string; scope: PassScope; isLast: boolean; countsNone: boolean } | undefined;
  #announced = 0;

  constructor(rules: Rules, options: JudgeOptions = {}) {
    this.#rules = rules;
    this.#options = options;
    this.#failPattern = rules.failPattern === undefined ? undefined : RE2JS.compile(rules.failPattern);
    this.#passPattern = rules.passPattern === undefined ? undefined : RE2JS.compile(rules.passPattern);
  }

  /** The first line that reported a failure, in quotes. */
  get failure(): string | undefined {
    const first = this.#complaint ?? this.#failure;
    return first === undefined ? undefined : quote(first);
  }

  /** How many lines have reported a failure. */
  get failureCount(): number {
    return this.#failures.count;
  }

  /** What a summary can add to the first failure. The last is often the testbench's own total. */
  get laterFailures(): string | undefined {
    const { count, last, isFull } = this.#failures;
    if (count < 2 || last === undefined) return undefined;
    if (isFull) return `At least ${formatCount(count)} lines report a failure.`;
    return `${formatCount(count)} lines report a failure, the last ${quote(last)}`;
  }

  /** The last line that reported a pass. */
  get pass(): string | undefined {
    return this.#pass?.line;
  }

  get hasSeenFailure(): boolean {
    return (this.#failure ?? this.#complaint) !== undefined || this.#options.expected?.hasDiffered === true;
  }

  /** The simulator's own report of an error, which fails whatever the settings are. */
  readError(line: string): void {
    this.#failure ??= line;
    this.#failures.add(line, () => true);
  }

  /** `message` is the line without the simulator's prefix, such as that of `$info`. */
  read(line: string, message = line): void {
    this.#options.expected?.read(line);
    if (this.#failure !== undefined) return this.#failures.add(line, () => this.#reportsAgain(line, message));
    if (this.#failPattern?.test(line)) this.#failure = line;
    if (this.#pass?.isLast && !CLOSING_LINE.test(line)) this.#pass.isLast = false;
    if (!this.#failPattern || !this.#passPattern) {
      if (message.length <= MAX_SENTENCE) this.#readSentence(line, message);
      else for (const sentence of message.split(/(?<=[.;!]) +/)) this.#readSentence(sentence, sentence);
    }
    if (this.#passPattern?.test(line)) this.#notePass(line, "all", false);
    this.#failures.add(line, () => this.#failure !== undefined);
  }

  verdict(end: End, stop?: Stop): Judgement {
    const { expected } = this.#options;
    const pass = this.#pass;
    if (this.failure && (this.#failure !== undefined || !pass?.countsNone)) {
      const hint = `. The output equals ${this.#rules.expect}: if that line belongs there, set rtl.failPattern.`;
      return failed(this.failure + (expected && !expected.difference ? hint : ""));
    }
    if (expected?.difference) return failed(`${expected.difference}.`);
    const shortfall = this.#failPattern ? undefined : this.#tally.shortfall;
    if (shortfall?.isSure && !expected)
      return failed(`${quote(shortfall.line)} leaves fewer passes than tests.`);
    if (this.#doubts.stall && !expected) return failed(quote(this.#doubts.stall));
    const endsOnPass = pass && ((pass.scope === "all" && pass.isLast) || stop?.follows(pass.line));
    if (end === "stopped" && !expected && !endsOnPass) return this.#stopped(stop);
    if (this.failure && pass)
      return unclear(
        `the design printed ${this.failure}, and the testbench ${quote(pass.line)}. Set rtl.failPattern to say what is a failure.`,
      );
    // Whoever wrote the expected output has accepted every line in it, so no doubt counts.
    if (expected) return passed(`the output equals ${this.#rules.expect}.`);

    const doubt = this.#doubts.line ?? shortfall?.line;
    if (doubt) return unclear(`${quote(doubt)} may report a failure. Set rtl.failPattern to say what does.`);
    if (end === "starved" && (pass ? pass.scope === "one" : this.#rules.passOn)) {
      const last = pass ? ` Its last pass was ${quote(pass.line)}.` : "";
      return unclear(
        `the simulation ran out of events before its $finish, so it may be stuck.${last} If it ends so, print a last line and set rtl.passPattern to it.`,
      );
    }
    // "Failed 0 of 1000 tests" would read as a failure.
    if (pass?.countsNone && /^\W*fail/i.test(stripVTControlCharacters(pass.line)))
      return passed(`no failure is counted in ${quote(pass.line)}`);
    if (pass) return passed(quote(pass.line));
    if (this.#rules.passOn) return passed("the simulation finished, and no failure was reported.");
    const lacking = this.#passPattern
      ? "no line matches rtl.passPattern"
      : "no line says that it passed or failed";
    return unclear(
      `the simulation ended, and ${lacking}. Print PASS or FAIL, or set rtl.passPattern. For a testbench that only asserts, set rtl.passOn to "finish"; to compare its output with a file, set rtl.expect.`,
    );
  }

  /** Some testbenches end on `$stop`, and others call it, without a word, when a check fails. */
  #stopped(stop: Stop | undefined): Judgement {
    const pass = this.#pass;
    if (stop?.isUnconditional && !pass?.isLast)
      return unclear(
        "the simulation ended with $stop, and its last line does not say that it passed or failed. Print PASS or FAIL, or set rtl.passPattern.",
      );
    if (
      !pass ||
      (pass.scope !== "all" && !stop?.isUnconditional && !(pass.isLast && /\w\W+\w|ed\b/i.test(pass.line)))
    )
      return failed("the simulation called $stop, and no line says that all its tests passed.");
    return unclear(
      `the simulation called $stop after ${quote(pass.line)}. Set rtl.passPattern to the line that ends a good run.`,
    );
  }

  #reportsAgain(line: string, printed: string): boolean {
    if (this.#failPattern) return this.#failPattern.test(line);
    const message = stripVTControlCharacters(printed.slice(0, MAX_SENTENCE));
    const sign = readReport(message, this.#comparisons.read(message))?.failure;
    return sign === "failure" || sign === "event";
  }

  #readSentence(line: string, printed: string): void {
    const message = this.#tally.spellOut(stripVTControlCharacters(printed));
    const tallied = this.#tally.read(message);
    const report = readReport(message, this.#comparisons.read(message));
    if (!this.#failPattern) {
      if (report) this.#weigh(line, report);
      if (tallied === "none") this.#doubts.read(line, { failure: "doubt" });
    }
    if (this.#passPattern) return;
    const countsNone = tallied === "full" || (report?.countsNone ?? false);
    const scope = countsNone && this.#tally.isOpen ? "all" : report?.pass;
    if (scope) this.#notePass(line, scope, countsNone);
  }

  #weigh(line: string, report: LineReport): void {
    const { failure } = report;
    const wasAnnounced = this.#announced-- > 0;
    if (failure === "intent" || failure === "topic") this.#announced = ANNOUNCEMENT_LASTS;
    if (failure !== "failure" && (failure !== "event" || wasAnnounced)) this.#doubts.read(line, report);
    else if (this.#options.isFromDesign?.(line)) this.#complaint ??= line;
    else this.#failure ??= line;
  }

  #notePass(line: string, scope: PassScope, countsNone: boolean): void {
    this.#doubts.settle(line, { pass: scope, countsNone });
    this.#announced = 0;
    this.#pass = { line, scope, isLast: true, countsNone };
  }
}
