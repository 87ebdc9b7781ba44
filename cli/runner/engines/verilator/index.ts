import { availableParallelism } from "node:os";
import { clip } from "../../../../shared/base/text.ts";
import { type JobDiagnostic, MAX_ARTIFACT_BYTES } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping } from "../../../../shared/jobs/protocol/skipped.ts";
import { count } from "../../../base/terminal.ts";
import type { Ending } from "../../sandbox/sandbox.ts";
import { type Engine, type EngineResult, NOWHERE } from "../common/engine.ts";
import { inSandbox } from "../simulators/engine.ts";
import { PROBE_MARK } from "../simulators/probes.ts";
import type { Simulator, SimulatorRun } from "../simulators/run.ts";
import { VERILATOR_PROGRAMS } from "./programs.ts";

const MESSAGE = /%(Error|Fatal|Warning)(?:-(\w{1,60}))?: (?:(.+?):(\d{1,9}):(?:(\d{1,9}):)? )?(.*)/;
const UNLINKED = /undefined reference to [`'](\w+)/;

/**
 * Verilator gives up when a waveform cannot be written. Its only `open` and `write` are for the waveform,
 * so the linker sends them here: to one known file, which stops growing once it is too long to keep.
 * Each file that it opens or cannot open is reported, since `$fopen` says nothing.
 * A simulation that is stopped ends as after `$finish`, so that its log and waveform are written out.
 */
const HARNESS = `
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>
#include <verilated.h>
static int waveform = -1;
static size_t written = 0;
static const int lineBuffered = setvbuf(stdout, nullptr, _IOLBF, 0);
static const auto stoppable = signal(SIGTERM, [](int) { Verilated::gotFinish(true); });
extern "C" int __real_open(const char*, int, ...);
extern "C" ssize_t __real_write(int, const void*, size_t);
extern "C" FILE* __real_fopen(const char*, const char*);
extern "C" FILE* __wrap_fopen(const char* name, const char* mode) {
  FILE* file = __real_fopen(name, mode);
  const int cause = errno;
  if (!file) printf("${PROBE_MARK}unopened %s %s\\n", mode, name);
  else if (*name != '/' || *mode != 'r') printf("${PROBE_MARK}opened %s %s\\n", mode, name);
  errno = cause;
  return file;
}
extern "C" int __wrap_open(const char*, int flags, int mode) {
  written = 0;
  return waveform = __real_open((std::string(getenv("HOME")) + "/waveform.vcd").c_str(), flags, mode);
}
extern "C" ssize_t __wrap_write(int file, const void* bytes, size_t size) {
  if (file != waveform) return __real_write(file, bytes, size);
  if (written > ${MAX_ARTIFACT_BYTES}) return size;
  written += size;
  return __real_write(file, bytes, size);
}
`;

/**
 * Each file of Verilator's library takes more time for the headers that they share than for its own code.
 * So the usual ones are compiled in one piece with the harness, and any others apart.
 */
const MAKEFILE = `
JOINED = $(filter verilated verilated_threads verilated_timing verilated_vcd_c, $(VM_GLOBAL_FAST))
APART = $(filter-out $(JOINED), $(VM_GLOBAL_FAST) $(VM_GLOBAL_SLOW))
override VK_GLOBAL_OBJS = harness.o $(APART:=.o)
include Vsim.mk
harness.o: CPPFLAGS += $(JOINED:%=-include %.cpp)
`;

const simulator: Simulator = {
  files: ({ top, otherTops }) => ({
    "harness.cpp": HARNESS,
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
  runs: { analyze: inSandbox(simulator, lint), simulate: inSandbox(simulator, simulate) },
};

async function lint(run: SimulatorRun): Promise<EngineResult> {
  const ending = await translate(run, ["--lint-only"]);
  if (ending !== 0) return run.notBuilt(ending);
  const warnings = count(run.diagnostics.length, "warning");
  const scope = "Modules that these parameters leave out may hold errors that go unseen.";
  const summary = `Verilator's lint found no error and ${warnings} in ${clip(run.plan.top)}. ${scope}`;
  return run.result({ completed: true, passed: true, summary });
}

async function simulate(run: SimulatorRun): Promise<EngineResult> {
  const { plan, layout, sandbox } = run;
  // Every name in the generated makefile is Bondpad's own: --no-MMD keeps the sources' names out of it.
  const options = [
    ["--cc", "--exe", "--main", "--no-MMD", "-Wno-lint", "-Wno-style"],
    ["--prefix", "Vsim", "--Mdir", "../build", "-LDFLAGS", "-Wl,--wrap=open,--wrap=write,--wrap=fopen"],
    plan.dump === false ? [] : ["--trace", ...(layout.surelyDumps ? [] : ["../dump.sv"])],
    plan.otherTops.length > 0 ? ["../other-tops.sv"] : [],
  ].flat();
  const translated = await translate(run, options);
  if (translated !== 0) return run.notBuilt(translated);

  // Most simulations are shorter than their build, so the build optimizes little.
  const jobs = `-j${Math.min(availableParallelism(), 4)}`;
  const flags = ["OPT_FAST=-O1", "OPT_GLOBAL=-O0", "OBJCACHE="];
  const built = await run.build(["make", "-s", jobs, "-C", "../build", "-f", "../build.mk", ...flags]);
  if (built !== 0) return run.notBuilt(built);
  if (plan.pathDelays) run.skipped.push(skipping("path delays", "Verilator has none. Icarus applies them."));
  return run.simulate([`${sandbox.root}/build/Vsim`], { waveform: "waveform.vcd" });
}

function translate(run: SimulatorRun, options: string[]): Promise<Ending> {
  return run.compile((asVerilog) =>
    run.translate([...readDesign(run), ...options, ...(asVerilog ? ["+1364-2005ext+v"] : [])]),
  );
}

/** `verilator` itself is a script that would pass these words through a shell. */
function readDesign({ plan, layout }: SimulatorRun): string[] {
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
