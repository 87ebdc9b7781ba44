import { dirname, join } from "node:path";
import type { JobDiagnostic, JobPlan, Skip } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping, someOf } from "../../../../shared/jobs/protocol/skipped.ts";
import { findProgram, isExecutable, type Program } from "../../sandbox/programs.ts";
import type { Ending } from "../../sandbox/sandbox.ts";
import type { Engine, EngineResult } from "../common/engine.ts";
import { inSandbox } from "../simulators/engine.ts";
import { probeDefines, probeModule, withProbes } from "../simulators/probes.ts";
import { maxDumpBytes } from "../common/waveform.ts";
import type { Simulator, SimulatorRun } from "../simulators/run.ts";
import { adviceOn } from "./advice.ts";
import { prepareRecording } from "./recording.ts";

const COMPILER_MESSAGE = /^(.*?):(\d{1,9}): *(?:(error|warning|sorry|internal error): )?(.*)/i;
const RUN_MESSAGE = /^(ERROR|FATAL|WARNING): (.+?):(\d{1,9}): ?(.*)/;
/** A `$write` with no newline leaves its text before the report. */
const RUN_MESSAGE_START = /(?:ERROR|FATAL|WARNING): /;
const SIZE_MISMATCH =
  /WARNING: (.+?):(\d{1,9}): \$readmem[hb]\((.*)\): (Not enough|Too many) words in the file/;
const LOADER_MESSAGE = /^(.+?):(\d{1,9}): Error: (System task.*)/;

/** On such a line, a syntax error most likely means that Icarus lacks the feature. */
const UNPARSED =
  /^\s*(?:\w+\s*:\s*)?(?:bind|property|sequence|covergroup|(?:default\s+)?clocking|checker|constraint|import\s+"DPI)\b|\b(?:assert|assume|cover)\s+property\b/;

export const simulator: Simulator = {
  files: ({ top, timescale, dump, dumpChoice }, { surelyDumps }) => ({
    "probe.v": probeModule(surelyDumps || dump === false || dumpChoice ? undefined : top),
    "options.f": timescale === undefined ? "\n" : `+timescale+${timescale}\n`,
    "begin-verilog.v": '`begin_keywords "1364-2005"\n',
    "end-verilog.v": "`end_keywords\n",
  }),
  prepare: withProbes,
  remarks:
    /VCD (?:info|warning): |:\d+: \$(?:finish|stop)(?:\(\d\))? called at \d+ \(\w+\)$|^ +Time: \d+ +Scope: /,
  prefix: /^(?:INFO|WARNING): .+?:\d+: /,
  unopened:
    /\$readmem[hb]: Unable to open (.*) for reading|(\$readmem[hb])'s file name argument \(vpi(?!Param|Const).*not a valid string/,
  misfit(line) {
    const [, path = "", at, name, cause] = SIZE_MISMATCH.exec(line) ?? [];
    if (name === undefined) return undefined;
    return cause === "Too many"
      ? { name, has: "more" }
      : { name, has: "fewer", call: { path, line: Number(at) } };
  },
  diagnose: (line, running) => (running ? diagnoseRun(line) : diagnoseCompile(line)),
  advise: adviceOn,
  lacks: ({ code, message }, source) =>
    (code === "unsupported" && !/constant selects|will be included/.test(message)) ||
    UNPARSED.test(source) ||
    /^timing checks are not supported/i.test(message),
  refusesParameter: ({ path, message }) =>
    path === null &&
    /for defparam: |^parameter `.*` not found in|^Cannot override (?:localparam|parameter)/.test(message),
};

export const IVERILOG: Program = {
  what: "Icarus Verilog",
  conda: "iverilog",
  debian: "iverilog",
  versionFlag: "-V",
  companions: ["bin/vvp", "lib/ivl", "lib64/ivl", "lib/*-linux-gnu/ivl"],
  find() {
    const path = findProgram("iverilog");
    return path && isExecutable(join(dirname(path), "vvp")) ? path : undefined;
  },
};

export const icarus: Engine = { needs: [IVERILOG], runs: { simulate: inSandbox(simulator, simulate) } };

async function simulate(run: SimulatorRun): Promise<EngineResult> {
  const compiled = await run.compile((asVerilog) => compile(run, asVerilog));
  if (compiled !== 0) return run.notBuilt(compiled);
  run.skipped.push(...skippedLibraries(run.plan));
  const format = run.plan.dump === false ? "-none" : "-vcd";
  const { program, ...recording } =
    run.plan.dump === false ? { program: programOf(run) } : await prepareRecording(run, programOf(run));
  // A waveform stops growing here while the simulation goes on. The byte more shows that it was cut.
  const fileBytes = maxDumpBytes(run.sandbox) + 1;
  // -N makes $stop a failure, and -i keeps the last lines of a simulation that has to be killed.
  return run.simulate(["vvp", "-N", "-i", program, format], { ...recording, fileBytes });
}

function skippedLibraries({ libraries, shadowed }: JobPlan): Skip[] {
  const names = libraries.flatMap((path) => (Object.hasOwn(shadowed, path) ? (shadowed[path] ?? []) : []));
  if (names.length === 0) return [];
  const why =
    "An earlier or listed file declares the same name, and is used. Given this list, Icarus itself would refuse the two.";
  return [skipping(`the -v copy of ${someOf(names)}`, why)];
}

const programOf = ({ sandbox }: SimulatorRun) => `${sandbox.root}/simulation.vvp`;

/** An error may be the probes' doing, so only one that stays without them is the design's. */
async function compile(run: SimulatorRun, asVerilog: boolean): Promise<Ending> {
  const { plan, layout } = run;
  const isPlain = (path: string) => !/\.svh?$/i.test(path);
  const isAllVerilog = asVerilog && plan.sources.every(isPlain);
  const command = [
    ["iverilog", "-grelative-include", "-o", programOf(run), "-c", "../options.f"],
    isAllVerilog ? ["-g2005", "-DBONDPAD_VERILOG"] : ["-g2012"],
    plan.pathDelays ? ["-gspecify"] : [],
    [plan.top, ...plan.otherTops, "bondpad_probe"].flatMap((top) => ["-s", top]),
    layout.includeDirs.map((folder) => `-I${folder}`),
    Object.entries(plan.defines).map(([name, value]) => `-D${name}=${value}`),
    Object.entries(plan.parameters).map(([name, value]) => `-P${plan.top}.${name}=${value}`),
  ].flat();
  const sources = [
    ...layout.sources.flatMap((path) =>
      asVerilog && !isAllVerilog && isPlain(path) ? ["../begin-verilog.v", path, "../end-verilog.v"] : path,
    ),
    ...(plan.stubs ? ["../stubs.sv"] : []),
    "../probe.v",
  ];
  const probed = await run.translate([...command, ...probeDefines(true), ...sources]);
  if (probed === 0 || typeof probed !== "number") return probed;
  const plain = await run.translate([...command, ...probeDefines(false), ...sources]);
  if (plain === 0) {
    const why =
      "Icarus could not compile Bondpad's probe into these sources, so what $fopen opens, or fails to open, goes unseen.";
    run.skipped.push(skipping("the check that each data file opens", why));
  }
  return plain;
}

function diagnoseCompile(text: string): JobDiagnostic | undefined {
  const [, path, line, label = "", message = ""] = COMPILER_MESSAGE.exec(text) ?? [];
  if (path === undefined) {
    const general = /^(?:<command line>: )?error: (.*)/.exec(text)?.[1];
    return general ? diagnostic("error", "compile", general) : undefined;
  }
  const kind = label.toLowerCase();
  if (kind === "warning") return diagnostic("warning", "compile", message, path, Number(line));
  if (kind === "sorry" || kind === "internal error")
    return diagnostic("error", "unsupported", `${message} Verilator may accept this.`, path, Number(line));
  const missingInclude = /^Include file .* not found/.test(message);
  if (!kind && !missingInclude && !message.startsWith("syntax error")) return undefined;
  // The preprocessor has passed the end of the line when it looks for the file.
  return diagnostic("error", "compile", message, path, Math.max(1, Number(line) - (missingInclude ? 1 : 0)));
}

function diagnoseRun(text: string): JobDiagnostic | undefined {
  const start = text.search(RUN_MESSAGE_START);
  const [, label, path, line, message] = (start >= 0 && RUN_MESSAGE.exec(text.slice(start))) || [];
  if (label) {
    const severity = label === "WARNING" ? "warning" : "error";
    return diagnostic(severity, "simulation", message || "Assertion failed.", path, Number(line));
  }
  const [, file, at, complaint] = LOADER_MESSAGE.exec(text) ?? [];
  return complaint ? diagnostic("error", "unsupported", complaint, file, Number(at)) : undefined;
}

function diagnostic(
  severity: JobDiagnostic["severity"],
  code: string,
  message: string,
  path: string | null = null,
  line: number | null = null,
): JobDiagnostic {
  return { severity, code, message, path, line, column: null };
}
