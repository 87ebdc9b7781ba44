// Sorts a command's output: make's and the tools' own lines, cocotb's, and the rest, which is the judge's.
import { stripVTControlCharacters } from "node:util";
import { ExpectedOutput } from "../../judge/expected-output.ts";
import { Judge } from "../../judge/judge.ts";
import { type Job, OUT_OF_RESOURCES } from "../common/engine.ts";
import { Log } from "../common/log.ts";
import { Chatter, SIMULATOR_ERROR } from "./chatter.ts";
import { CocotbLog } from "./cocotb-log.ts";
import { makefilesOf } from "./copy.ts";
import { Echoes } from "./echoes.ts";
import { type Lack, lackIn } from "./missing.ts";
import { LOG_NAME } from "./outputs.ts";

const MAKE_ERROR = /^g?make(?:\[\d+\])?: (?:\*\*\* |\[.*\] .*\(ignored\)$)|^\S+:\d+: \*\*\* /;
const MAKE_IDLE = /^g?make(\[\d+\])?: (?:Nothing to be done for |['`‘].*['’] is up to date)/;
const STOP = /:\d+: \$stop(?:\(\d\))? called at /;
const UNOPENED = /\$readmem[hb]: Unable to open |\$readmem file not found/;
/** A step that crashed or could not start. A loop or a `;` goes on after it, and the status does not tell. */
const BROKEN_STEP = new RegExp(
  [
    String.raw`^(?:\S+: (?:line \d+: )? *\d+ )?(?:Segmentation fault|Killed|Aborted|Bus error|Illegal instruction|Floating point exception)(?: +\(core dumped\)|$| {2})`,
    String.raw`^(?:\S*(?:\bsh|bash)|\S+(?=: line \d+: |: \d+: )): .*(?:: (?:Permission denied|No such file(?: or directory)?|not found)$|can't cd to |cannot execute)`,
    String.raw`^(?:[ef]?grep|diff|cmp): .*: No such file or directory$`,
    String.raw`^\S+: (?:Unable to open input file|can't open file )`,
  ].join("|"),
);
const NOT_FOUND =
  /No such file|No rule to make|not found|(?:Cannot|can't|Unable to) (?:find|open)|Unknown module/i;
/** The patterns here read only so far into a line. The judge reads all of it. */
const MAX_READ = 4000;

export class CommandLog {
  readonly log = new Log(LOG_NAME);
  readonly cocotb = new CocotbLog();
  readonly judge: Judge;
  /** The first line of each kind that can keep a command from passing. */
  readonly first: {
    [
      Kind in "idle" | "idleBelow" | "unopened" | "stop" | "diskFull" | "starved" | "notFound" | "broken"
    ]?: string;
  } = {};
  lack: (Lack & { followsFailure: boolean }) | undefined;
  readonly #job: Job;
  readonly #root: string;
  readonly #echoes: Echoes;
  readonly #chatter = new Chatter();

  constructor(job: Job, root: string) {
    const { expect } = job.plan;
    this.#job = job;
    this.#root = root;
    this.#echoes = new Echoes(makefilesOf(job));
    const bytes = expect === undefined ? undefined : (job.files.get(expect) ?? new Uint8Array());
    const expected = bytes && new ExpectedOutput(expect ?? "", bytes, (line) => line);
    // What silence means is decided later, with the exit status and the JUnit results at hand.
    this.judge = new Judge({ ...job.plan, passOn: "finish" }, { expected });
  }

  /** The first line in which cocotb reported a failure. Its totals count whatever the target's failPattern is. */
  get cocotbFailure(): string | undefined {
    const { firstFailure, failedRun } = this.cocotb;
    return this.#job.plan.failPattern === undefined ? (firstFailure ?? failedRun) : failedRun;
  }

  read(raw: string): void {
    this.log.add(raw);
    const whole = stripVTControlCharacters(raw);
    const line = whole.slice(0, MAX_READ);
    // The end of a long command tells whether it goes on.
    if (this.#echoes.isEcho(whole.length > MAX_READ ? line + whole.slice(-1) : line)) return;
    this.#note(line);
    const { failureCount } = this.judge;
    const isMakeError = MAKE_ERROR.test(line);
    if (this.cocotb.read(line) || MAKE_IDLE.test(line)) this.judge.read(whole, "");
    else if (UNOPENED.test(line)) this.first.unopened ??= line;
    else if (STOP.test(line)) this.#readStop(line);
    else if (SIMULATOR_ERROR.test(line)) this.judge.readError(line);
    else if (isMakeError && this.#job.plan.failPattern === undefined) this.judge.readError(line);
    else {
      const said = this.#chatter.strip(line);
      this.judge.read(whole, said && said + whole.slice(MAX_READ));
    }
    if (isMakeError || this.#hasFailure) this.log.markFailure(this.judge.failureCount > failureCount);
  }

  get #hasFailure(): boolean {
    return this.judge.hasSeenFailure || this.cocotbFailure !== undefined;
  }

  /** Icarus exits with 0 after a `$stop`, which some testbenches call, without a word, when a check fails. */
  #readStop(line: string): void {
    if (!this.judge.verdict("stopped").passed) this.first.stop ??= line;
  }

  #note(line: string): void {
    const idle = MAKE_IDLE.exec(line);
    if (idle) this.first[idle[1] ? "idleBelow" : "idle"] ??= line;
    if (line.includes("No space left on device")) this.first.diskFull ??= line;
    if (BROKEN_STEP.test(line)) this.first.broken ??= line;
    if (OUT_OF_RESOURCES.test(line)) this.first.starved ??= line;
    if (!this.#hasFailure && NOT_FOUND.test(line)) this.first.notFound ??= line;
    const lack = this.lack ? undefined : lackIn(line, () => this.#job.files.keys(), this.#root);
    // Python announces a failed import before it names the package.
    if (lack) this.lack = { ...lack, followsFailure: lack.kind === "program" && this.#hasFailure };
  }
}
