// The passes that turn a checked design into gates, or into the cells of an FPGA, and what those cells are.
import type { JobOptions } from "../../../../shared/jobs/kinds/options.ts";

export type Device = NonNullable<JobOptions["device"]>;

/** Each pattern matches the types of one sort of cell. */
export interface Flow {
  /** Up to the point where a latch may turn into a loop of LUTs, and from there on. */
  passes: [string, string];
  /** The arguments with which `ltp` follows only cells without a clock. */
  logic: string;
  cells: { flipFlops: RegExp } & Partial<Record<"luts" | "rams" | "lutRams" | "dsps", RegExp>>;
}

const MAX_MAPPED_WORDS = 64;

/** The passes of `synth`, except that a RAM stays one cell: as flip-flops it would take minutes. */
export const GENERIC: Flow = {
  passes: [
    `tee -q synth -auto-top -run :fine; opt -fast -full; memory_map r:SIZE<=${MAX_MAPPED_WORDS}`,
    "tee -q opt -full; tee -q techmap; tee -q opt -fast; tee -q abc; opt -fast",
  ],
  logic: "-noff w:* t:$*",
  cells: { flipFlops: /^\$_(?:S|AL)?D?FF/ },
};

/** Yosys's own script, with its defaults. `library` reads the declarations of the device's cells. */
function flowOf(script: string, secondStep: string, logic: string[], cells: Flow["cells"]) {
  return {
    library: `tee -q ${script} -run :${secondStep}`,
    passes: [`tee -q ${script} -run :map_ffs`, `tee -q ${script} -run map_ffs:`],
    logic: ["w:*", ...logic.map((type) => `t:${type}`)].join(" "),
    cells,
  } satisfies Flow & { library: string };
}

// By default a latch ends the scripts for Lattice's devices. Here it is a warning, as in any other job.
export const DEVICES: Record<Device, Flow & { library: string }> = {
  ice40: flowOf("synth_ice40 -latches warn", "flatten", ["SB_LUT4", "SB_CARRY"], {
    luts: /^SB_LUT4$/,
    flipFlops: /^SB_DFF/,
    rams: /^SB_(?:RAM40_4K|SPRAM256KA)/,
    dsps: /^SB_MAC16$/,
  }),
  ecp5: flowOf("synth_ecp5 -latches warn", "coarse", ["LUT4", "CCU2C", "PFUMX", "L6MUX21"], {
    luts: /^LUT4$/,
    flipFlops: /^TRELLIS_FF$/,
    rams: /^(?:DP|PDPW)16KD$/,
    lutRams: /^TRELLIS_DPR16X4$/,
    dsps: /^MULT18X18[CD]$/,
  }),
  xilinx: flowOf("synth_xilinx", "prepare", ["LUT*", "INV", "CARRY*", "MUXF*", "MUXCY", "XORCY"], {
    luts: /^LUT[1-6](?:_2)?$/,
    flipFlops: /^FD[CPRS]+E(?:_1)?$/,
    rams: /^(?:RAMB\d|URAM288|FIFO(?:18|36))/,
    lutRams: /^RAM\d+[XM]/,
    dsps: /^DSP48/,
  }),
};
