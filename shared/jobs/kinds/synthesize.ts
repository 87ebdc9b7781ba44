import { z } from "zod";
import { formatCount } from "../../base/text.ts";
import { defineJobKind, type Section } from "./kind.ts";

export const synthesize = defineJobKind({
  title: "Synthesize",
  command: { name: "synth", description: "synthesize a design" },
  engines: { yosys: { credits: 2 } },
  sources: { simulates: false, readsData: true, binds: false },
  report: {
    statistics: z.object({
      cells: z.int(),
      flipFlops: z.int(),
      latches: z.int(),
      /** The first signals that got a latch. */
      latchSignals: z.array(z.string().max(200)).max(20),
    }),
  },
  describe({ statistics }) {
    if (!statistics) return [];
    const rows: Section["rows"] = [
      ["Cells", formatCount(statistics.cells)],
      ["Flip-flops", formatCount(statistics.flipFlops)],
      ["Latches", formatCount(statistics.latches)],
    ];
    if (statistics.latchSignals.length > 0) rows.push(["Latched signals", statistics.latchSignals]);
    return [{ title: "Statistics", rows }];
  },
});
