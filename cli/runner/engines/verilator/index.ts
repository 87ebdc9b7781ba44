import { clip } from "../../../../shared/base/text.ts";
import type { JobDiagnostic } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping } from "../../../../shared/jobs/protocol/skipped.ts";
import { count } from "../../../base/terminal.ts";
import type { Ending, Setup } from "../../sandbox/sandbox.ts";
import { type Engine, type EngineResult, type Job, NOWHERE } from "../common/engine.ts";
import { inSandbox, type Prepare, withPreparation } from "../simulators/engine.ts";
import type { Simulator, SimulatorRun } from "../simulators/run.ts";
import { maxDumpBytes } from "../common/waveform.ts";
import { withCoverage } from "./coverage.ts";
import { COVERAGE_HARNESS, HARNESS } from "./harness.ts";
import { sharedLibrary, toolchainOf } from "./library.ts";
import { BUILD_OPTIONS, COVERAGE_OPTIONS, makeCommand, MAKEFILE, PROGRAM } from "./makefile.ts";
import { VERILATOR_PROGRAMS } from "./programs.ts";
import { recordingEnvironment, scopesNotFound, TRACE_OPTIONS } from "./recording.ts";
import { isUpToDate, keyOf, takeBuild } from "./reuse.ts";

type Design = Pick<SimulatorRun, "plan" | "layout">;

const MESSAGE = /%(Error|Fatal|Warning)(?:-(\w{1,60}))?: (?:(.+?):(\d{1,9}):(?:(\d{1,9}):)? )?(.*)/;
const UNLINKED = /undefined reference to [`'](\w+)/;

const simulator: Simulator = {
  files: ({ top, otherTops }) => ({
    "harness.cpp": HARNESS,
    "coverage.cpp": COVERAGE_HARNESS,
    "build.mk": MAKEFILE,
    // Verilator has one top. A hierarchical name finds the others upwards, under their own names.
    "other-tops.sv": otherTops.map((name) => `bind ${top} ${name} ${name} ();\n`).join(""),
    "dump.sv": `module bondpad_dump; initial begin $dumpfile("waveform.vcd"); $dumpvars; end endmodule
bind ${top} bondpad_dump bondpad_dump ();\n`,
  }),
  remarks:
    /- (?:Verilator: |S i m u l a t i o n)|:\d+: (?:Verilog|Second verilog) \$(?:finish|stop)|-Info: .*\$dumpvar|^Aborting\.\.\.$/,
  prefix: /^\[\d+\] (?:-Info|%Warning): .+?:\d+: (?:[\w.$[\]]+: )?/,
  unopened: /^%Warning: (.*):0: \$readmem file not found/,
  misfit(line) {
    const name = /%Warning: (.*):\d+: \$readmem file ended before specified final address/.exec(line)?.[1];
    return name === undefined ? undefined : { name, has: "fewer" };
  },
  diagnose,
  lacks: ({ code, message }) =>
    /^(?:UNSUPPORTED|DPI|(?!SPECIFY)\w+IGN)$/.test(code) || message.startsWith("Unsupported"),
  // It reports a value that it cannot read at the parameter's declaration.
  refusesParameter({ message }, source, parameters) {
    const illegal = /^Illegal character in \w+ constant: (.)/.exec(message)?.[1];
    if (illegal === undefined) return message.startsWith("Parameters from the command line were not found");
    const words = new Set(source.split(/[^\w$]+/));
    return Object.entries(parameters).some(([name, value]) => words.has(name) && value.includes(illegal));
  },
};

export const verilator: Engine = {
  needs: VERILATOR_PROGRAMS,
  runs: { analyze: inSandbox(simulator, lint), simulate },
};

async function lint(run: SimulatorRun): Promise<EngineResult> {
  const ending = await translate(run, ["--lint-only"]);
  if (ending !== 0) return run.notBuilt(ending);
  const warnings = count(run.diagnostics.length, "warning");
  const scope = "Modules that these parameters leave out may hold errors that go unseen.";
  const summary = `Verilator's lint found no error and ${warnings} in ${clip(run.plan.top)}. ${scope}`;
  return run.result({ completed: true, passed: true, summary });
}

async function simulate(job: Job, signal: AbortSignal, setup: Setup): Promise<EngineResult> {
  const toolchain = toolchainOf(setup);
  const library = await sharedLibrary(setup, toolchain, signal);

  const prepare: Prepare = (plan, layout) => {
    const key = keyOf(
      [
        toolchain,
        plan.stubs,
        simulator.files(plan, layout),
        readDesign({ plan, layout }),
        optionsFor({ plan, layout }),
      ],
      layout,
    );
    const kept = job.builds?.find(key);
    if (kept && isUpToDate(kept, layout)) {
      const perform = (run: SimulatorRun) => {
        for (const line of kept.output) run.readBuildLine(line);
        return runProgram(run);
      };
      return { perform, entries: [{ path: PROGRAM, bytes: kept.program, executable: true }] };
    }
    return {
      async perform(run) {
        const translated = await translate(run, optionsFor(run));
        const built =
          translated === 0
            ? await run.build(makeCommand(setup, library !== undefined, plan.options?.coverage))
            : translated;
        if (built !== 0) return run.notBuilt(built);
        // The build is taken out now, while none of the project's code has run.
        const build = job.builds && (await takeBuild(run));
        if (build) job.builds?.keep(key, build);
        return runProgram(run);
      },
    };
  };
  return withPreparation(simulator, prepare)(job, signal, { ...setup, library });
}

function optionsFor({ plan, layout }: Design): string[] {
  return [
    BUILD_OPTIONS,
    plan.options?.coverage ? COVERAGE_OPTIONS : [],
    plan.dump === false ? [] : [...TRACE_OPTIONS, ...(layout.surelyDumps ? [] : ["../dump.sv"])],
    plan.otherTops.length > 0 ? ["../other-tops.sv"] : [],
  ].flat();
}

async function runProgram(run: SimulatorRun): Promise<EngineResult> {
  if (run.plan.pathDelays)
    run.skipped.push(skipping("path delays", "Verilator has none. Icarus applies them."));
  const command = [...recordingEnvironment(run.plan), `${run.sandbox.root}/${PROGRAM}`];
  const awaitsRecording = run.plan.dumpChoice !== undefined;
  const limited = ["env", `BONDPAD_DUMP_BYTES=${maxDumpBytes(run.sandbox)}`, ...command];
  const result = await run.simulate(limited, { waveform: "waveform.vcd", timing: {}, awaitsRecording });
  const whole = { ...result, skipped: [...(result.skipped ?? []), ...(await scopesNotFound(run))] };
  return run.plan.options?.coverage ? withCoverage(run, whole) : whole;
}

function translate(run: SimulatorRun, options: string[]): Promise<Ending> {
  return run.compile((asVerilog) =>
    run.translate([...readDesign(run), ...options, ...(asVerilog ? ["+1364-2005ext+v"] : [])]),
  );
}

/** `verilator` itself is a script that would pass these words through a shell. */
function readDesign({ plan, layout }: Design): string[] {
  return [
    ["verilator_bin", "--timing", "--assert", "-Wno-fatal", "--relative-includes", "--top-module", plan.top],
    // Otherwise -Wno-fatal makes warnings of the design's own $error and $fatal during elaboration.
    ["-Werror-USERERROR", "-Werror-USERFATAL"],
    layout.includeDirs.map((folder) => `-I${folder}`),
    Object.entries(plan.defines).map(([name, value]) => `-D${name}=${value}`),
    Object.entries(plan.parameters).map(([name, value]) => `-G${name}=${value}`),
    plan.timescale === undefined ? [] : ["--timescale", plan.timescale],
    layout.sources.flatMap((path) => (layout.libraries.has(path) ? ["-v", path] : path)),
    plan.stubs ? ["../stubs.sv"] : [],
  ].flat();
}

function diagnose(text: string, running: boolean): JobDiagnostic | undefined {
  const unlinked = running ? undefined : UNLINKED.exec(text)?.[1];
  if (unlinked) {
    const message = `No C code gives the DPI function ${unlinked}.`;
    return { severity: "error", code: "DPI", message, ...NOWHERE };
  }
  const match = MESSAGE.exec(text);
  // The compiler quotes source lines, which may look like its own messages.
  if (!match || (!running && match.index > 0)) return undefined;
  const [, label, code, path = null, line, column, message = ""] = match;
  if (message.startsWith("Exiting due to")) return undefined;
  if (label === "Warning" && path?.startsWith("../")) return undefined;
  return {
    severity: label === "Warning" ? "warning" : "error",
    code: code ?? (running ? "simulation" : "compile"),
    message,
    path,
    line: line ? Number(line) : null,
    column: column ? Number(column) : null,
  };
}
