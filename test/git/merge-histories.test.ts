// Seeded histories, merged by Bondpad and by Git. `FUZZ_SCALE` multiplies their number.
import { expect, test } from "vitest";
import { comparer } from "../corpus/merges/compare.ts";
import { gitIn, importCommits } from "../corpus/merges/history.ts";
import { seededHistory } from "../corpus/merges/seeded.ts";
import { newCheckout } from "../support/git.ts";

const SCALE = Number(process.env.FUZZ_SCALE ?? 1);
const FIRST = Number(process.env.FUZZ_SEED ?? 0);

test(
  "no clean merge differs from Git's, and few conflict where Git's do not",
  { timeout: 90_000 * SCALE },
  () => {
    const results = [];
    for (let round = 0; round < SCALE; round++) {
      const { folder } = newCheckout();
      const seeds = Array.from({ length: 150 }, (_, at) => FIRST + 150 * round + at);
      importCommits(gitIn(folder), seeds.flatMap(seededHistory));
      using merges = comparer(folder);
      const names = seeds.flatMap((seed) => [`${seed}/ours`, `${seed}/theirs`]);
      const ids = merges
        .git(["rev-parse", ...names])
        .toString()
        .split("\n");
      results.push(...seeds.map((seed, at) => ({ seed, ...merges.compare(ids[2 * at], ids[2 * at + 1]) })));
    }
    const having = (verdict) => results.filter((result) => result.verdict === verdict);
    expect(having("DIFFERS")).toEqual([]);
    expect(having("extra conflict").length / results.length).toBeLessThanOrEqual(0.02);
    expect(having("same").filter(({ bases }) => bases.length > 1).length).toBeGreaterThan(15);
    expect(results.flatMap(({ actual }) => actual.kinds)).toEqual(
      expect.arrayContaining(["content", "binary", "modify_delete", "rename_rename", "folder_renamed"]),
    );
  },
);
