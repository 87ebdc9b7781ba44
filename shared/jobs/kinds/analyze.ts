import { z } from "zod";
import { defineJobKind } from "./kind.ts";

export const analyze = defineJobKind({
  title: "Analyze",
  command: { name: "check", description: "lint a design" },
  engines: { slang: { credits: 1 }, verilator: { credits: 1 } },
  sources: { simulates: false, readsData: false, binds: true },
  report: { notElaborated: z.array(z.string().max(257)).max(50) },
  describe({ notElaborated: names = [] }) {
    const note = "These parameters leave them out, so errors in them go unseen.";
    return names.length > 0 ? [{ title: "Modules not elaborated", note, names }] : [];
  },
});
