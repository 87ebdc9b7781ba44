// One job of a native engine: its sandbox, its clock, its log and its diagnostics.
import {
  type EngineName,
  type JobDiagnostic,
  type JobPlan,
  MAX_ARTIFACT_BYTES,
  MAX_DIAGNOSTICS,
  MAX_MESSAGE_LENGTH,
} from "../../../shared/jobs/plan.ts";
import { SECOND } from "../../../shared/limits.ts";
import { clip } from "../../../shared/text.ts";
import type { Engine, EngineResult } from "../engine.ts";
import { type Ending, type RunOptions, Sandbox, type Setup } from "../sandbox/sandbox.ts";
import { describeEnding, Judge } from "./judge.ts";
import { Layout, PROJECT } from "./layout.ts";
import { cutArtifact, Lines, Log } from "./output.ts";
import { refusal } from "./refusal.ts";

export interface Simulator {
  /** Files to put beside the project, by name. */
  files(plan: JobPlan): Record<string, string>;
  /** The diagnostic in a line of output, with the path as the tool wrote it. */
  diagnose(line: string, running: boolean): JobDiagnostic | undefined;
  /** Where the simulator's own remarks begin. They follow or quote names, which must not sway the verdict. */
  remarks: RegExp;
  run(session: Session): Promise<EngineResult>;
}

export function nativeEngine(name: EngineName, setup: Setup, simulator: Simulator): Engine {
  return {
    name,
    async run(job, signal) {
      const { plan } = job;
      const summary = refusal(plan);
      if (summary)
        return { completed: false, refused: true, passed: null, summary, diagnostics: [], artifacts: [] };
      const layout = new Layout(job);
      const own = Object.entries({ "stubs.sv": plan.stubs, ...simulator.files(plan) });
      const entries = [...layout.entries, ...own.map(([path, text]) => ({ path, bytes: Buffer.from(text) }))];
      const sandbox = await Sandbox.open(setup, entries, signal);
      try {
        return await simulator.run(new Session(plan, layout, sandbox, simulator));
      } finally {
        await sandbox.close();
      }
    },
  };
}

export class Session {
  readonly plan: JobPlan;
  readonly layout: Layout;
  readonly sandbox: Sandbox;
  readonly #simulator: Simulator;
  readonly #deadline: number;
  readonly #judge: Judge;
  #report = newReport();

  constructor(plan: JobPlan, layout: Layout, sandbox: Sandbox, simulator: Simulator) {
    this.plan = plan;
    this.layout = layout;
    this.sandbox = sandbox;
    this.#simulator = simulator;
    this.#deadline = performance.now() + plan.timeoutSeconds * SECOND;
    this.#judge = new Judge(plan);
  }

  /** Errors first. */
  get diagnostics(): JobDiagnostic[] {
    const { error, warning, info } = this.#report;
    return [...error.values(), ...warning.values(), ...info.values()].slice(0, MAX_DIAGNOSTICS);
  }

  /** Compiles as SystemVerilog. Plain Verilog may use its keywords as names, so that gets a second try. */
  async compile(command: string[], asVerilog: string[]): Promise<Ending> {
    const ending = await this.build(command);
    const misread = this.diagnostics.some(({ message }) => message.includes("syntax error"));
    if (ending === 0 || !misread || !this.plan.sources.every((path) => path.endsWith(".v"))) return ending;
    const first = this.#report;
    this.#report = newReport();
    const second = await this.build([...command, ...asVerilog]);
    if (second !== 0) this.#report = first;
    return second;
  }

  build(command: string[]): Promise<Ending> {
    return this.#run(command, { folder: PROJECT }, (line) => this.#diagnose(line, false));
  }

  simulate(command: string[], fileBytes?: number, onRemark?: (line: string) => void): Promise<Ending> {
    // The plus sign keeps a plusarg from being read as an option.
    const plusargs = this.plan.plusargs.map((text) => (text.startsWith("+") ? text : `+${text}`));
    return this.#run([...command, ...plusargs], { folder: this.layout.runFolder, fileBytes }, (line) => {
      // A remark may follow, on the same line, what a `$write` left there.
      const start = line.search(this.#simulator.remarks);
      if (start >= 0) onRemark?.(line.slice(start));
      if (start === 0) return;
      const printed = start < 0 ? line : this.layout.withoutPath(line.slice(0, start)).replace(/- $/, "");
      if (start < 0 || printed)
        this.#judge.read(printed, this.#diagnose(printed, true)?.severity === "error");
    });
  }

  /** The result of a job that ended before any simulation. */
  notBuilt(ending: Ending): EngineResult {
    const [first] = this.diagnostics;
    if (typeof ending === "number" && first?.severity === "error") {
      const place = first.path === null ? "" : `${first.path}:${first.line}: `;
      const summary = clip(`Failed to compile: ${place}${first.message}`, 1500);
      return this.result({ completed: true, passed: false, summary });
    }
    const summary = `The compiler ${describeEnding(ending, this.plan, this.sandbox.limits)}.`;
    return this.result({ completed: false, passed: null, summary });
  }

  async simulated(ending: Ending, waveformPath: string | undefined): Promise<EngineResult> {
    const result = this.result({ completed: true, ...this.#judge.verdict(ending, this.sandbox.limits) });
    const waveform = waveformPath && (await this.sandbox.read(waveformPath, MAX_ARTIFACT_BYTES + 1));
    if (waveform && waveform.length > 0) result.artifacts.push(cutArtifact("waveform.vcd", waveform));
    return result;
  }

  result(outcome: Pick<EngineResult, "completed" | "passed" | "summary">): EngineResult {
    const result = { ...outcome, diagnostics: this.diagnostics, artifacts: [] };
    const { log } = this.#report;
    return this.plan.operation === "simulate"
      ? { ...result, logEnd: log.end, artifacts: [log.artifact] }
      : result;
  }

  async #run(command: string[], options: Partial<RunOptions>, onLine: (line: string) => void) {
    const lines = new Lines((raw) => {
      const line = this.layout.restore(raw);
      this.#report.log.add(line);
      onLine(line);
    });
    const seconds = (this.#deadline - performance.now()) / SECOND;
    const ending = await this.sandbox.run(command, {
      ...options,
      seconds,
      onOutput: (chunk) => lines.write(chunk),
    });
    lines.end();
    return ending;
  }

  #diagnose(line: string, running: boolean): JobDiagnostic | undefined {
    const found = this.#simulator.diagnose(line.slice(0, 3 * MAX_MESSAGE_LENGTH), running);
    if (!found || this.#report[found.severity].size >= MAX_DIAGNOSTICS) return found;
    const path = found.path === null ? null : this.layout.projectPath(found.path);
    const place = path === null ? { path, line: null, column: null } : { path };
    const diagnostic = { ...found, ...place, message: clip(found.message.trim(), MAX_MESSAGE_LENGTH - 1) };
    this.#report[found.severity].set(JSON.stringify(diagnostic), diagnostic);
    return found;
  }
}

function newReport() {
  const distinct = () => new Map<string, JobDiagnostic>();
  return { log: new Log(), error: distinct(), warning: distinct(), info: distinct() };
}
