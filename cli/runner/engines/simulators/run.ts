// One job of a native engine: its sandbox, its clock, its log and its diagnostics.
import { formatBytes, SECOND } from "../../../../shared/base/limits.ts";
import { clip } from "../../../../shared/base/text.ts";
import {
  type JobDiagnostic,
  type JobPlan,
  MAX_DIAGNOSTICS,
  MAX_MESSAGE_LENGTH,
  type Skip,
} from "../../../../shared/jobs/protocol/plan.ts";
import { skipping, someOf } from "../../../../shared/jobs/protocol/skipped.ts";
import type { Judgement } from "../../judge/judge.ts";
import type { Ending, RunOptions, Sandbox } from "../../sandbox/sandbox.ts";
import { type EngineResult, type Job, NOWHERE, OUT_OF_RESOURCES } from "../common/engine.ts";
import { LineSplitter } from "../common/line-splitter.ts";
import { Log } from "../common/log.ts";
import { maxDumpBytes, WaveformCollector } from "../common/waveform.ts";
import { withDetail } from "./failure-detail.ts";
import { FailureTime, type Timing } from "./failure-time.ts";
import { type JobLayout, PROJECT } from "./layout.ts";
import { Marks } from "./marks.ts";
import { type OutputSyntax, Transcript } from "./transcript.ts";
import { unjudgedOutput } from "./unjudged.ts";
import { LATE_TIMES, NEVER_RECORDED } from "./unrecorded.ts";

const MAX_BUILD_LINES = 20_000;

export interface Simulator extends OutputSyntax {
  /** Files to put beside the project, by name. */
  files(plan: JobPlan, layout: JobLayout): Record<string, string>;
  prepare?: (source: string) => string;
  /** The diagnostic in a line of output, with the path as the tool wrote it. */
  diagnose(line: string, running: boolean): JobDiagnostic | undefined;
  /** What to do about the first error in the compiler's output, if that error does not say. */
  advise?: (output: string[]) => string | undefined;
  /** Whether a diagnostic tells of something that the simulator lacks. `source` is the line that it points at. */
  lacks(diagnostic: JobDiagnostic, source: string): boolean;
  /** Whether an error comes of a value or a name among the job's parameters. */
  refusesParameter(diagnostic: JobDiagnostic, source: string, parameters: JobPlan["parameters"]): boolean;
}

/** The status of a process that the kernel has ended, as it does when the machine is out of memory. */
const KILLED = 137;

export interface SimulateOptions {
  fileBytes?: number;
  /** Where the simulator leaves it, if it does not say so itself. */
  waveform?: string;
  /** Absent if the simulator does not tell the time of what it prints. */
  timing?: Timing;
  /** Whether the simulator will tell when the job's own dump begins. */
  awaitsRecording?: boolean;
}

interface Parts {
  job: Job;
  layout: JobLayout;
  sandbox: Sandbox;
  simulator: Simulator;
  deadline: number;
  onUnopened: (name: string) => void;
}

export class SimulatorRun {
  readonly plan: JobPlan;
  readonly layout: JobLayout;
  readonly sandbox: Sandbox;
  readonly skipped: Skip[] = [];
  readonly #parts: Parts;
  #report = newReport();
  /** False once a step has run out of time or memory. */
  #repeatable = true;

  constructor(parts: Parts) {
    this.plan = parts.job.plan;
    this.layout = parts.layout;
    this.sandbox = parts.sandbox;
    this.#parts = parts;
  }

  /** Errors first. */
  get diagnostics(): JobDiagnostic[] {
    const { error, warning, info } = this.#report;
    return [...error.values(), ...warning.values(), ...info.values()].slice(0, MAX_DIAGNOSTICS);
  }

  /** Compiles as SystemVerilog. Plain Verilog may use its keywords as names, so that gets a second try. */
  async compile(attempt: (asVerilog: boolean) => Promise<Ending>): Promise<Ending> {
    const ending = await attempt(false);
    const misread = this.diagnostics.some(
      ({ message, path }) => message.includes("syntax error") && !/\.svh?$/i.test(path ?? ""),
    );
    if (ending === 0 || !misread) return ending;
    const first = this.#report;
    const second = await attempt(true);
    if (second !== 0) this.#report = first;
    return second;
  }

  /** Forgets what an earlier try reported. Icarus can report an error, such as a missing include, and exit 0. */
  async translate(command: string[]): Promise<Ending> {
    this.#report = newReport();
    const ending = await this.build(command);
    if (ending !== 0) return ending;
    // Icarus says "sorry" for some constructs that it compiles all the same. Those are only warnings.
    const { error, warning } = this.#report;
    for (const [key, each] of error)
      if (each.code === "unsupported" && error.delete(key))
        warning.set(key, { ...each, severity: "warning" });
    return error.size > 0 ? 1 : 0;
  }

  build(command: string[]): Promise<Ending> {
    return this.#run(
      command,
      { folder: PROJECT },
      this.#linesTo((line) => this.readBuildLine(line)),
    );
  }

  /** Takes a line that a compiler prints now, or printed for a build that was kept. */
  readBuildLine(line: string): void {
    this.#report.log.add(line);
    this.#diagnose(line, false);
    if (this.#report.buildOutput?.push(line) === MAX_BUILD_LINES) this.#report.buildOutput = undefined;
  }

  /** All that the compilers have printed, unless that is too much to hold. */
  get buildOutput(): string[] | undefined {
    return this.#report.buildOutput;
  }

  note(diagnostic: JobDiagnostic): void {
    this.#report[diagnostic.severity].set(JSON.stringify(diagnostic), diagnostic);
  }

  async simulate(command: string[], { fileBytes, waveform, timing, awaitsRecording }: SimulateOptions) {
    const { job, layout, simulator, onUnopened } = this.#parts;
    this.#report.log.endBuild();
    const transcript = new Transcript(job, simulator, {
      withoutPath: (text) => layout.withoutPath(text),
      diagnose: (line) => this.#diagnose(line, true),
      isFromDesign: layout.isFromDesign,
      log: this.#report.log,
      onUnopened,
    });
    // The plus sign keeps a plusarg from being read as an option.
    const plusargs = this.plan.plusargs.map((text) => (text.startsWith("+") ? text : `+${text}`));
    const options = { folder: layout.runFolder, fileBytes };
    const lines = this.#linesTo((line) => {
      transcript.read(line);
      failure.read(line, transcript.judge.hasSeenFailure);
    });
    const marks = new Marks(lines);
    const failure = new FailureTime(marks, timing ?? {});
    const pathOfDump = () => {
      const named = transcript.waveform;
      if (this.plan.dump === false) return undefined;
      return (
        waveform ?? (named === undefined || named.startsWith("/") ? named : `${layout.runFolder}/${named}`)
      );
    };
    const collector = new WaveformCollector(this.sandbox, { maxVcdBytes: maxDumpBytes(this.sandbox) });
    const ending = await collector.follow(this.#run([...command, ...plusargs], options, marks), pathOfDump);
    transcript.close();
    if (awaitsRecording && !marks.hasRecorded) this.skipped.push(NEVER_RECORDED);
    const empty = await transcript.files.empty(layout, this.sandbox, Object.keys(this.plan.dataNames));
    const judgement = this.#judge(transcript, ending, empty);
    if (judgement.passed === false)
      judgement.summary = withDetail(judgement.summary, transcript, this.diagnostics, layout);
    this.skipped.push(...transcript.skipped, ...transcript.files.skipped(layout, empty));
    if (judgement.passed && this.plan.passOn) this.skipped.push(...unjudgedOutput(transcript));
    const result = this.#notRun() ?? this.result({ completed: true, ...judgement });
    if (result.passed === false && this.plan.dump !== false && failure.time !== undefined)
      result.failureTime = failure.time;

    // A simulator that was killed may have written only a part of its last time step.
    const isPart = typeof ending !== "number" || (ending > 128 && transcript.end !== "stopped");
    const path = pathOfDump();
    const artifact = path && (await collector.finish(path, "waveform.vcd", isPart));
    if (artifact) result.artifacts.push(artifact);
    if (collector.hasLateTimes) result.skipped = [...(result.skipped ?? []), LATE_TIMES];
    return result;
  }

  /** The result of a job that ended before any simulation. */
  notBuilt(ending: Ending): EngineResult {
    const [first] = this.diagnostics;
    if (typeof ending === "number" && first?.severity === "error") {
      const advice = this.#parts.simulator.advise?.(this.buildOutput ?? []);
      const error = advice ? `${describe(first).replace(/\.$/, "")}. ${advice}` : describe(first);
      const summary = clip(`Failed to compile: ${error}`, 1500);
      return (
        this.#badParameter() ?? this.#notRun() ?? this.result({ completed: true, passed: false, summary })
      );
    }
    const summary = `The compiler ${this.#describeEnding(ending)}.`;
    return this.result({ completed: false, passed: null, summary });
  }

  result(outcome: Pick<EngineResult, "completed" | "passed" | "summary" | "notRun">): EngineResult {
    const ignored = this.diagnostics.filter(
      (each) => each.severity === "warning" && this.#isUnsupported(each),
    );
    const skipped = Map.groupBy(ignored, ({ message }) => message.split(/[.:] /)[0] ?? "")
      .entries()
      .flatMap(([what, [first]]) =>
        first ? [skipping(`what the simulator ignores (${what})`, describe(first))] : [],
      );
    const result = {
      ...outcome,
      ...(this.plan.dumpChoice && { knowsDumpChoice: true }),
      ...(!this.#repeatable && { repeatable: false }),
      diagnostics: this.diagnostics,
      skipped: [...this.skipped, ...skipped],
      artifacts: [],
    };
    const { log } = this.#report;
    return this.plan.operation === "simulate"
      ? { ...result, logEnd: log.end, ...log.failure(outcome.passed), artifacts: log.artifacts }
      : result;
  }

  #judge({ judge, end, stoppedAt, unopened }: Transcript, ending: Ending, empty: string[]): Judgement {
    const [name] = unopened;
    // A $stop ends both simulators with a status of failure.
    if (ending !== 0 && !(end === "stopped" && typeof ending === "number")) {
      const cause = `Failed: the simulation ${this.#describeEnding(ending)}.`;
      if (judge.failure) return { passed: false, summary: `${cause} It printed ${judge.failure}` };
      const hint =
        name === undefined
          ? "Does it reach $finish?"
          : `It could not open ${clip(name, 300)}. If a build makes that file, run the test as a command in bondpad.json.`;
      return { passed: false, summary: ending === "time" ? `${cause} ${hint}` : cause };
    }
    const stop = stoppedAt && this.layout.stopAt(stoppedAt.path, stoppedAt.line);
    const judgement = judge.verdict(end ?? (this.layout.callsFinish ? "starved" : "finished"), stop);
    if (judgement.passed === false) return judgement;
    const lack =
      name === undefined
        ? empty.length > 0 && `read ${someOf(empty)}, and found no data there`
        : `ran without the data file ${clip(name, 300)}, which it could not open`;
    return lack ? { passed: null, summary: `No verdict: the simulation ${lack}.` } : judgement;
  }

  /** What the simulator cannot do says nothing about the design. */
  #notRun(): EngineResult | undefined {
    const [first] = this.diagnostics;
    if (first?.severity !== "error" || !this.#isUnsupported(first)) return undefined;
    const why = `This simulator lacks something that the sources use, or a plug-in that gives it: ${describe(first)}`;
    return this.#skipAll(why);
  }

  /** A parameter of the job that the simulator refuses says nothing about the design either. */
  #badParameter(): EngineResult | undefined {
    const { parameters } = this.plan;
    const { simulator } = this.#parts;
    const refusal = this.diagnostics.find(
      (each) =>
        each.severity === "error" &&
        simulator.refusesParameter(each, this.layout.sourceLine(each.path, each.line), parameters),
    );
    if (!refusal) return undefined;
    const given = someOf(Object.entries(parameters).map(([name, value]) => `${name}=${value}`));
    const why = `This simulator refuses a parameter that the job sets (${given}): ${refusal.message.replace(/\.$/, "")}. Name a parameter of the top, and give it a plain number or a string.`;
    return this.#skipAll(why);
  }

  #skipAll(why: string): EngineResult {
    this.skipped.push(skipping(this.plan.operation === "simulate" ? "the simulation" : "the checks", why));
    const summary = clip(`Not run. ${why}`, 1500);
    return this.result({ completed: true, notRun: true, passed: null, summary });
  }

  #isUnsupported(diagnostic: JobDiagnostic): boolean {
    const source =
      diagnostic.severity === "error" ? this.layout.sourceLine(diagnostic.path, diagnostic.line) : "";
    return this.#parts.simulator.lacks(diagnostic, source);
  }

  #describeEnding(ending: Ending): string {
    if (ending === "time") return `timed out after ${this.plan.timeoutSeconds} s`;
    if (ending === "output")
      return `was stopped after ${formatBytes(this.sandbox.limits.outputBytes)} of output`;
    return ending === "lost" ? "ended its own sandbox" : `exited with status ${ending}`;
  }

  #linesTo(onLine: (line: string) => void): LineSplitter {
    return new LineSplitter((line) => onLine(this.layout.restore(line)));
  }

  async #run(command: string[], options: Partial<RunOptions>, output: LineSplitter | Marks) {
    const seconds = (this.#parts.deadline - performance.now()) / SECOND;
    const ending = await this.sandbox.run(command, {
      ...options,
      seconds,
      onOutput: (chunk) => output.write(chunk),
    });
    output.end();
    const wasCutShort = ending === "time" || ending === "lost" || ending === KILLED;
    if (wasCutShort || (ending !== 0 && OUT_OF_RESOURCES.test(this.#report.log.end)))
      this.#repeatable = false;
    return ending;
  }

  #diagnose(line: string, running: boolean): JobDiagnostic | undefined {
    const found = this.#parts.simulator.diagnose(line.slice(0, 3 * MAX_MESSAGE_LENGTH), running);
    if (!found || this.#report[found.severity].size >= MAX_DIAGNOSTICS) return found;
    const path = found.path === null ? null : this.layout.projectPath(found.path);
    const place = path === null ? NOWHERE : { path };
    this.note({ ...found, ...place, message: clip(found.message.trim(), MAX_MESSAGE_LENGTH - 1) });
    return found;
  }
}

const describe = ({ path, line, message }: JobDiagnostic) =>
  path === null ? message : `${path}:${line}: ${message}`;

function newReport() {
  const distinct = () => new Map<string, JobDiagnostic>();
  const output: { buildOutput?: string[] } = { buildOutput: [] };
  return {
    ...output,
    log: new Log("simulation.log"),
    error: distinct(),
    warning: distinct(),
    info: distinct(),
  };
}
