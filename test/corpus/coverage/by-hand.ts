// What Verilator and Yosys say without Bondpad.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, normalize } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { runInThread } from "../../../cli/runner/engines/yosys/threads.ts";
import { VERILATOR_PROGRAMS } from "../../../cli/runner/engines/verilator/programs.ts";

/** An LCOV file's `DA` entries, by path and line. */
export const hitsByLine = (lcov: string) =>
  Object.fromEntries(
    Array.from(lcov.matchAll(/^SF:(.*)([^]*?)^end_of_record/gm), ([, path, record]) => [
      normalize(path),
      Object.fromEntries(
        Array.from(record.matchAll(/^DA:(\d+),(\d+)/gm), ([, line, hits]) => [line, Number(hits)]),
      ),
    ]),
  );

/** `counts` is the text of a `coverage.dat`. */
export function hitsByVerilator(counts: string) {
  const cwd = mkdtempSync(join(tmpdir(), "bondpad-coverage-"));
  try {
    writeFileSync(join(cwd, "coverage.dat"), counts);
    const program = join(dirname(VERILATOR_PROGRAMS[0].find()), "verilator_coverage");
    execFileSync(program, ["--write-info", "coverage.info", "coverage.dat"], { cwd });
    return hitsByLine(readFileSync(join(cwd, "coverage.info"), "utf8"));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** The cells by type that `read` and then the device's script give. */
export async function cellsByYosys(
  files: Record<string, string | Buffer>,
  read: string,
  device: string,
  top: string,
) {
  const script = `${read}; tee -q synth_${device} -top ${top}; tee -q -o cells stat -json`;
  const request = { script, files: new Map(Object.entries(files)), outputs: ["cells"] };
  const { outputs, log } = await runInThread(request, new AbortController().signal);
  if (!outputs.has("cells")) throw new Error(log);
  const { design } = JSON.parse(stripVTControlCharacters(Buffer.from(outputs.get("cells")).toString()));
  const { $scopeinfo: _scopes, ...cells } = design.num_cells_by_type;
  return cells;
}

/** Named apart from the engine's own patterns, so that a mistake in those shows. */
const TYPES = {
  ice40: { luts: ["SB_LUT4"], flipFlops: ["SB_DFF"], rams: ["SB_RAM"], dsps: ["SB_MAC"] },
  ecp5: {
    luts: ["LUT4"],
    flipFlops: ["TRELLIS_FF"],
    rams: ["DP16", "PDPW"],
    lutRams: ["TRELLIS_DPR"],
    dsps: ["MULT"],
  },
  xilinx: {
    luts: ["LUT"],
    flipFlops: ["FD"],
    rams: ["RAMB"],
    lutRams: ["RAM32", "RAM64", "RAM128", "RAM256"],
    dsps: ["DSP"],
  },
};

export function countsOf(cells: Record<string, number>, device: string) {
  const sum = (starts: string[]) =>
    Object.entries(cells).reduce(
      (all, [type, count]) => all + (starts.some((start) => type.startsWith(start)) ? count : 0),
      0,
    );
  return {
    cells: sum([""]),
    ...Object.fromEntries(Object.entries(TYPES[device]).map(([name, starts]) => [name, sum(starts)])),
  };
}
