// The text merge beside Git's, on seeded texts. `FUZZ_SCALE` multiplies their number.
import { expect, test } from "vitest";
import { complete } from "../../shared/base/pacer.ts";
import { mergeTextInSteps } from "../../shared/diff/merge-text.ts";
import { dialectOf, gitIn, importCommits, mergeByGit, readBlobs, seeded } from "../corpus/merges/history.ts";
import { newCheckout } from "../support/git.ts";

const SCALE = Number(process.env.FUZZ_SCALE ?? 1);
const SIDES = ["base", "ours", "theirs"];

/** Few distinct lines make many ties, and a line that stands over 64 times calls for the second algorithm. */
function textsOf(seed) {
  const { below, pick, oneIn } = seeded(seed);
  const [length, kinds, edits] = oneIn(10)
    ? [pick([200, 600, 2500]), pick([2, 3, 8, 30]), pick([2, 10, 60, 400])]
    : [below(40), pick([2, 3, 5, 12, 100]), 1 + below(4)];
  const [ends, fresh] = [pick([["\n"], ["\n"], ["\r\n"], ["\n", "\r\n"]]), pick([2, 8, 1000])];
  const line = () => `\xe9${below(kinds)}${pick(ends)}`;
  function edited(lines, count) {
    const result = [...lines];
    for (let left = count; left > 0; left--) {
      const [from, size] = [below(result.length + 1), below(oneIn(8) ? 30 : 4)];
      const novel = oneIn(fresh);
      const added = oneIn(4)
        ? result.slice(from, from + size)
        : Array.from({ length: size }, () => (novel && !oneIn(8) ? `new ${below(1e6)}\n` : line()));
      result.splice(below(result.length + 1), below(3), ...added);
    }
    return result;
  }
  const base = Array.from({ length }, line);
  const shared = edited(base, below(2));
  const texts = [base, edited(shared, edits), edited(shared, 1 + below(edits))];
  return texts.map((lines) => (oneIn(10) ? lines.join("").trimEnd() : lines.join("")));
}

const sidesOf = (texts) =>
  Object.fromEntries(SIDES.map((side, at) => [side, Buffer.from(texts[at], "latin1")]));

test.each([
  ["with markers", "", {}],
  ["as a union", "* merge=union", { union: true }],
])("seeded texts merge to Git's bytes %s", { timeout: 60_000 * SCALE }, (_, attributes, options) => {
  const checkout = newCheckout();
  const git = gitIn(checkout.folder);
  const dialect = dialectOf(git);
  checkout.write({ ".gitattributes": attributes });
  for (let round = 0; round < SCALE; round++) {
    const seeds = Array.from({ length: 300 }, (_, at) => round * 1000 + at + (options.union ? 500 : 0));
    const cases = seeds.map((seed) => ({ path: `seed-${seed}`, texts: textsOf(seed) }));
    importCommits(
      git,
      SIDES.map((name, at) => ({
        name,
        parents: at === 0 ? [] : ["base"],
        files: cases.map(({ path, texts }) => [path, { content: texts[at] }]),
      })),
    );
    const { tree, conflicts } = mergeByGit(git, "ours", "theirs");
    const expected = readBlobs(
      git,
      cases.map(({ path }) => `${tree}:${path}`),
    );
    const differing = cases.filter(({ path, texts }, at) => {
      const { bytes, clean } = complete(
        mergeTextInSteps(sidesOf(texts), "theirs", { ...options, ourName: "ours", dialect }),
      );
      return clean === conflicts.includes(path) || !expected[at].equals(bytes);
    });
    expect(differing.map(({ path }) => path)).toEqual([]);
    expect(conflicts.length).toSatisfy((count) => (options.union ? count === 0 : count > 60 && count < 240));
  }
});

test("texts that take too long to compare are one conflict, which says so and loses nothing", () => {
  const lines = (name) => Array.from({ length: 6000 }, (_, at) => `${at % 2 ? name : ""}${at}\n`).join("");
  const [base, ours] = [lines("a"), lines("b")];
  const { bytes, ...rest } = complete(
    mergeTextInSteps(sidesOf([base, ours, `top\n${base}`]), "side", { union: true }, 1e6),
  );
  expect(rest).toEqual({ clean: false, tooComplex: true });
  expect(bytes.toString() === `<<<<<<< HEAD\n${ours}=======\ntop\n${base}>>>>>>> side\n`).toBe(true);
});
