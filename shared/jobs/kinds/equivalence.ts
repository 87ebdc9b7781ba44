import { z } from "zod";
import { formatCount } from "../../base/text.ts";
import { defineJobKind, type Section } from "./kind.ts";

export const MAX_NAMED = 20;

const names = z.array(z.string().max(200)).max(MAX_NAMED).optional();

export const equivalence = defineJobKind({
  title: "Equivalence",
  verb: "compare",
  command: { name: "equiv", description: "prove that a design still behaves as at another ref, taking it" },
  engines: { yosys: { credits: 2 } },
  sources: { simulates: false, readsData: true, binds: false },
  options: ["against", "depth"],
  defaultAgainst: "HEAD",
  report: {
    equivalence: z.object({
      /** The ref, or the words for a draft's base. */
      against: z.string().max(400),
      commit: z.string().max(64).optional(),
      /** The outputs of a counterexample, or the ports that are not the same. */
      differing: names,
      /** Without a verdict: the registers and boxes that have no like in the other design. */
      unmatched: names,
      /** Without a verdict: no counterexample has this many steps or fewer. */
      steps: z.int().optional(),
      /** What a proof rests on. */
      assumes: z.array(z.string().max(400)).max(10).optional(),
    }),
  },
  describe({ equivalence: found }) {
    if (!found) return [];
    const { against, commit, differing = [], unmatched = [], steps, assumes = [] } = found;
    const rows: Section["rows"] = [["Against", commit ? `${against} (${commit.slice(0, 10)})` : against]];
    if (differing.length > 0) rows.push(["Differing", differing]);
    if (unmatched.length > 0) rows.push(["Not matched", unmatched]);
    if (steps !== undefined) rows.push(["Steps that hold", formatCount(steps)]);
    return [{ title: "Comparison", rows, ...(assumes.length > 0 && { note: assumes.join(" ") }) }];
  },
});
