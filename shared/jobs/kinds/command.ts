import { z } from "zod";
import { formatCount } from "../../base/text.ts";
import { defineJobKind } from "./kind.ts";

export const MAX_FAILED_CASES = 20;

export const testCases = z.object({
  total: z.int(),
  failed: z.int(),
  skipped: z.int(),
  /** The first cases that failed. */
  failures: z
    .array(z.object({ name: z.string().max(200), message: z.string().max(300) }))
    .max(MAX_FAILED_CASES),
});

export const command = defineJobKind({
  title: "Run",
  // `cocotb` is the same shell, on a runner that has cocotb.
  engines: { shell: { credits: 5 }, cocotb: { credits: 5 } },
  sources: "all",
  report: { cases: testCases },
  describe({ cases }) {
    if (!cases) return [];
    const [total, failed, skipped] = [cases.total, cases.failed, cases.skipped].map(formatCount);
    const rows = cases.failures.map(({ name, message }): [string, string] => [name, message]);
    return [{ title: "Test cases", note: `${total} in all, ${failed} failed, ${skipped} skipped.`, rows }];
  },
});
