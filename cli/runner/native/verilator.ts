import { availableParallelism } from "node:os";
import { type JobDiagnostic, MAX_ARTIFACT_BYTES } from "../../../shared/jobs/plan.ts";
import { clip } from "../../../shared/text.ts";
import type { EngineResult } from "../engine.ts";
import { count } from "../../terminal.ts";
import type { Session, Simulator } from "./session.ts";

const MESSAGE = /%(Error|Fatal|Warning)(?:-(\w{1,60}))?: (?:(.+?):(\d{1,9}):(?:(\d{1,9}):)? )?(.*)/;
const AS_VERILOG = ["+1364-2005ext+v"];

/**
 * Verilator gives up when a waveform cannot be written. Its only `open` and `write` are for the waveform,
 * so the linker sends them here: to one known file, which stops growing once it is too long to keep.
 * A simulation that is stopped ends as after `$finish`, so that its log and waveform are written out.
 */
const HARNESS = `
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

export const verilator: Simulator = {
  files: ({ top }) => ({
    "harness.cpp": HARNESS,
    "dump.sv": `module bondpad_dump; initial begin $dumpfile("waveform.vcd"); $dumpvars; end endmodule
bind ${top} bondpad_dump bondpad_dump ();\n`,
  }),
  remarks:
    /- (?:Verilator: |S i m u l a t i o n)|:\d+: (?:Verilog|Second verilog) \$finish|^-Info: .*\$dumpvar/,
  diagnose,
  run: (session) => (session.plan.operation === "analyze" ? lint(session) : simulate(session)),
};

async function lint(session: Session): Promise<EngineResult> {
  const ending = await session.compile([...readDesign(session), "--lint-only"], AS_VERILOG);
  const [first] = session.diagnostics;
  if (ending !== 0 || first?.severity === "error") return session.notBuilt(ending);
  const warnings = count(session.diagnostics.length, "warning");
  const scope = "Modules that these parameters leave out may hold errors that go unseen.";
  const summary = `Verilator's lint found no error and ${warnings} in ${clip(session.plan.top)}. ${scope}`;
  return session.result({ completed: true, passed: true, summary });
}

async function simulate(session: Session): Promise<EngineResult> {
  const { layout, sandbox } = session;
  // Every name in the generated makefile is Bondpad's own: --no-MMD keeps the sources' names out of it.
  const command = [
    readDesign(session),
    ["--cc", "--exe", "--main", "--trace", "--no-MMD", "-Wno-lint", "-Wno-style"],
    ["--prefix", "Vsim", "--Mdir", "../build", "-LDFLAGS", "-Wl,--wrap=open,--wrap=write"],
    [`${sandbox.root}/harness.cpp`, ...(layout.surelyDumps ? [] : ["../dump.sv"])],
  ].flat();
  const translated = await session.compile(command, AS_VERILOG);
  if (translated !== 0) return session.notBuilt(translated);

  // Most simulations are shorter than their build, so the build optimizes little.
  const jobs = `-j${Math.min(availableParallelism(), 4)}`;
  const flags = ["OPT_FAST=-O1", "OPT_GLOBAL=-O0", "OBJCACHE="];
  const built = await session.build(["make", "-s", jobs, "-C", "../build", "-f", "Vsim.mk", ...flags]);
  if (built !== 0) return session.notBuilt(built);
  return session.simulated(await session.simulate([`${sandbox.root}/build/Vsim`]), "waveform.vcd");
}

/** `verilator` itself is a script that would pass these words through a shell. */
function readDesign({ plan, layout }: Session): string[] {
  return [
    ["verilator_bin", "--timing", "--assert", "-Wno-fatal", "--relative-includes", "--top-module", plan.top],
    layout.includeDirs.map((folder) => `-I${folder}`),
    Object.entries(plan.defines).map(([name, value]) => `-D${name}=${value}`),
    Object.entries(plan.parameters).map(([name, value]) => `-G${name}=${value}`),
    layout.sources,
    plan.stubs ? ["../stubs.sv"] : [],
  ].flat();
}

function diagnose(text: string, running: boolean): JobDiagnostic | undefined {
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
