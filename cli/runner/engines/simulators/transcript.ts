// Sorts a running simulation's lines: what the testbench printed, what the simulator adds, and the probes.
import { KiB } from "../../../../shared/base/limits.ts";
import type { JobDiagnostic, Skip } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping, someOf } from "../../../../shared/jobs/protocol/skipped.ts";
import { ExpectedOutput } from "../../judge/expected-output.ts";
import { type End, Judge } from "../../judge/judge.ts";
import type { Job } from "../common/engine.ts";
import type { Log } from "../common/log.ts";
import { FileUse, type SizeMismatch } from "./file-use.ts";
import { PROBE_MARK } from "./probes.ts";

/** How a simulator's own words look in its output. */
export interface OutputSyntax {
  /** Where a remark begins. Remarks follow or quote names, which must not sway the verdict. */
  remarks: RegExp;
  /** What it puts before the text of an `$info` or a `$warning`. */
  prefix: RegExp;
  /** Its report of a data file that it could not open, with the name in the first group, or else the task in the second. */
  unopened: RegExp;
  /** Reads its report of a data file that has too few or too many words for a memory. */
  misfit(line: string): SizeMismatch | undefined;
}

export interface TranscriptListener {
  withoutPath(text: string): string;
  diagnose(line: string): JobDiagnostic | undefined;
  isFromDesign(line: string): boolean;
  log: Log;
  onUnopened(name: string): void;
}

const MAX_UNOPENED = 200;
const MAX_HELD = 64 * KiB;
const OWN_WARNING = /^[\W\d]{0,40}(?:uvm_)?warn(?:ing)?(?:\s*[:!\]]\s*[^\s\d]| at\b)/i;

export class Transcript {
  readonly judge: Judge;
  /** The names under which a file could not be opened for reading. */
  readonly unopened = new Set<string>();
  readonly files = new FileUse();
  /** The warnings that the simulation printed, such as those of `$warning` and of a `unique case`. */
  warnings: { count: number; first: string } | undefined;
  /** How the testbench ended the simulation, if it did. */
  end: End | undefined;
  /** Where the simulator says that `$stop` was called. */
  stoppedAt: { path: string; line: number } | undefined;
  waveform: string | undefined;
  /** The last line that was printed before the first failure. It often has the values. */
  beforeFailure: string | undefined;
  readonly #syntax: OutputSyntax;
  readonly #listener: TranscriptListener;
  /** The start of a line that a probe broke into. */
  #held = "";

  constructor({ plan, files }: Job, syntax: OutputSyntax, listener: TranscriptListener) {
    this.#syntax = syntax;
    this.#listener = listener;
    const bytes = plan.expect === undefined ? undefined : (files.get(plan.expect) ?? new Uint8Array());
    const expected =
      bytes && new ExpectedOutput(plan.expect ?? "", bytes, (line) => this.#split(line).printed);
    this.judge = new Judge(plan, { expected, isFromDesign: (line) => listener.isFromDesign(line) });
  }

  get skipped(): Skip[] {
    if (this.unopened.size === 0) return [];
    const names = someOf([...this.unopened]);
    const why = `The simulation could not open ${names}. If the project has the file, name it in paths, and write its name as a relative path.`;
    return [skipping(`the data file ${names}`, why)];
  }

  read(whole: string): void {
    const at = whole.indexOf(PROBE_MARK);
    const line = this.#held + (at < 0 ? whole : whole.slice(0, at));
    this.#held = "";
    if (at < 0) return this.#readLine(line);
    const probe = whole.slice(at + PROBE_MARK.length);
    this.#readProbe(probe);
    if (probe.startsWith("opened ") && line.length < MAX_HELD) this.#held = line;
    else if (line !== "") this.#readLine(line);
  }

  close(): void {
    if (this.#held !== "") this.read("");
  }

  #readLine(line: string): void {
    this.#listener.log.add(line);

    const { printed, remark } = this.#split(line);
    if (remark !== undefined) this.#readRemark(remark, line);
    if (printed === undefined) return;
    const severity = this.#listener.diagnose(printed)?.severity;
    const isOfLoading = printed.includes("$readmem");
    if (isOfLoading) this.files.noteMismatch(this.#syntax.misfit(printed));
    else if (severity === "warning" || OWN_WARNING.test(printed))
      (this.warnings ??= { count: 0, first: printed }).count++;
    const unopened = isOfLoading ? this.#syntax.unopened.exec(printed) : null;
    const { failureCount } = this.judge;
    if (unopened) this.#noteUnopened(unopened[1] ?? `that a variable with no value names to ${unopened[2]}`);
    else if (severity === "error") this.judge.readError(printed);
    else this.judge.read(printed, printed.replace(this.#syntax.prefix, ""));
    if (this.judge.hasSeenFailure) this.#listener.log.markFailure(this.judge.failureCount > failureCount);
    else if (printed.trim() !== "") this.beforeFailure = printed;
  }

  /** A remark may follow, on the same line, what a `$write` left there. */
  #split(line: string): { printed?: string; remark?: string } {
    const start = line.search(this.#syntax.remarks);
    if (start < 0) return { printed: line };
    const printed = this.#listener.withoutPath(line.slice(0, start)).replace(/(?:-|%Error:) $/, "");
    return { printed: printed || undefined, remark: line.slice(start) };
  }

  #readRemark(remark: string, line: string): void {
    if (/^:\d+: (?:Verilog )?\$finish/.test(remark)) this.end ??= "finished";
    if (/^:\d+: (?:Verilog )?\$stop/.test(remark)) {
      this.end = "stopped";
      this.#listener.diagnose(line);
      const path = line.slice(0, -remark.length).replace(/^.*%Error: /, "");
      this.stoppedAt ??= { path, line: Number.parseInt(remark.slice(1)) };
    }
    this.waveform ??= /^VCD info: dumpfile ([^\0]+) opened for output/.exec(remark)?.[1];
  }

  #readProbe(text: string): void {
    const [, mode = "", name] = /^opened (\S+) (.*)/.exec(text) ?? [];
    if (name !== undefined) this.files.noteOpened(name, mode);
    else if (text === "finish") this.end ??= "finished";
    else if (text === "stop") this.end = "stopped";
    else this.#noteUnopened(/^unopened r\S* (.*)/.exec(text)?.[1] ?? "");
  }

  /** A memory whose file parameter is left empty asks for no file. */
  #noteUnopened(name: string): void {
    if (name.trim() === "" || this.unopened.has(name) || this.unopened.size >= MAX_UNOPENED) return;
    this.unopened.add(name);
    this.#listener.onUnopened(name);
  }
}
