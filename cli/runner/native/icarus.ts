import type { JobDiagnostic } from "../../../shared/jobs/plan.ts";
import { MiB } from "../../../shared/limits.ts";
import type { Simulator } from "./session.ts";

/** A waveform stops growing here while the simulation goes on, so a long one cannot fill the disk. */
const MAX_FILE_BYTES = 32 * MiB;

const COMPILER_MESSAGE = /^(.*?):(\d{1,9}): *(?:(error|warning|sorry|internal error): )?(.*)/i;
const RUN_MESSAGE = /^(ERROR|FATAL|WARNING): (.+?):(\d{1,9}): ?(.*)/;
/** A `$write` with no newline leaves its text before the report. */
const RUN_MESSAGE_START = /(?:ERROR|FATAL|WARNING): /;
const LOADER_MESSAGE = /^(.+?):(\d{1,9}): Error: (System task.*)/;

export const icarus: Simulator = {
  // The delay lets a testbench's own $dumpfile come first.
  files: ({ top }) => ({ "dump.v": `module bondpad_dump; initial #0 $dumpvars(0, ${top}); endmodule\n` }),
  remarks: /VCD (?:info|warning): |:\d+: \$(?:finish|stop) called at \d+ \(\w+\)$|^ +Time: \d+ +Scope: /,
  diagnose: (line, running) => (running ? diagnoseRun(line) : diagnoseCompile(line)),

  async run(session) {
    const { plan, layout, sandbox } = session;
    const program = `${sandbox.root}/simulation.vvp`;
    const command = [
      ["iverilog", "-g2012", "-grelative-include", "-o", program, "-s", plan.top],
      layout.includeDirs.map((folder) => `-I${folder}`),
      Object.entries(plan.defines).map(([name, value]) => `-D${name}=${value}`),
      Object.entries(plan.parameters).map(([name, value]) => `-P${plan.top}.${name}=${value}`),
      layout.sources,
      plan.stubs ? ["../stubs.sv"] : [],
      layout.surelyDumps ? [] : ["-s", "bondpad_dump", "../dump.v"],
    ].flat();
    const compiled = await session.compile(command, ["-g2005"]);
    // Icarus can report an error, such as a missing include, and still exit 0.
    if (compiled !== 0 || session.diagnostics[0]?.severity === "error") return session.notBuilt(compiled);

    let waveform: string | undefined;
    // -N makes $stop a failure, and -i keeps the last lines of a simulation that has to be killed.
    const ending = await session.simulate(["vvp", "-N", "-i", program, "-vcd"], MAX_FILE_BYTES, (remark) => {
      const name = /^VCD info: dumpfile ([^\0]+) opened for output/.exec(remark)?.[1];
      if (name) waveform ??= name.startsWith("/") ? name : `${layout.runFolder}/${name}`;
    });
    return session.simulated(ending, waveform);
  },
};

function diagnoseCompile(text: string): JobDiagnostic | undefined {
  const [, path, line, label = "", message = ""] = COMPILER_MESSAGE.exec(text) ?? [];
  if (path === undefined) {
    const general = /^(?:<command line>: )?error: (.*)/.exec(text)?.[1];
    return general ? diagnostic("error", "compile", general) : undefined;
  }
  const kind = label.toLowerCase();
  if (kind === "warning") return diagnostic("warning", "compile", message, path, Number(line));
  // Icarus also apologizes for what it can do without. If it cannot, it exits with a failure.
  if (kind === "sorry") {
    const severity = /ignored|will be included/.test(message) ? "warning" : "error";
    return diagnostic(severity, "unsupported", `${message} Verilator may accept this.`, path, Number(line));
  }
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
