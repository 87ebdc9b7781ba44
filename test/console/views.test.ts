import { build } from "esbuild";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { pairLines } from "../../functions/console/views/changed-words.ts";
import { fileDiffs } from "../../functions/console/views/diff.tsx";
import { parsePatch } from "../../functions/console/views/parse-patch.ts";

const shown = (...lines) =>
  fileDiffs(["diff --git a/a.v b/a.v", "@@ -1 +1 @@", ...lines, ""].join("\n"))
    .map(String)
    .join("");

test("marks the words that changed, also past an inserted line", () => {
  const html = shown("-assign q = a & b;", "+// Either will do.", "+assign q = a | b;");
  expect(html.match(/<(ins|del)>.*?<\/\1>/g)).toEqual(["<del>&amp;</del>", "<ins>|</ins>"]);
});

test.each(["202E", "2066", "200B", "FEFF", "00A0", "00AD", "000D", "001B", "3164", "E0041"])(
  "shows U+%s",
  (code) => {
    const character = String.fromCodePoint(Number.parseInt(code, 16));
    const html = shown("-wire a;", `+wire${character} a;`);
    expect(html).toContain(`U+${code}`);
    expect(html).not.toContain(character);
  },
);

test("pairing keeps every line, in order and whole", async () => {
  const lines = (mark) =>
    fc.array(
      fc.array(fc.constantFrom("a", "bb", " ", ";", "😀")).map((words) => ({ text: mark + words.join("") })),
    );
  const textOf = ({ text, pieces }) => (pieces ? text[0] + pieces.map((piece) => piece.text).join("") : text);
  const property = fc.property(lines("-"), lines("+"), (removed, added) => {
    const pairs = pairLines(removed, added);
    expect(pairs.flatMap(({ left }) => left ?? []).map(textOf)).toEqual(removed.map(textOf));
    expect(pairs.flatMap(({ right }) => right ?? []).map(textOf)).toEqual(added.map(textOf));
  });
  await fc.assert(property, { seed: 1 });
});

test("reads a rename, and no header from a file's own lines", () => {
  const patch =
    'diff --git a/a b "b/c\\"d"\nrename from a b\nrename to "c\\"d"\n@@ -1 +1 @@\n-x\n+y\rdiff --git a/z b/z\n';
  expect(parsePatch(patch)).toMatchObject([
    { from: "a b", path: 'c"d', lines: [{}, { old: 1 }, { new: 1 }] },
  ]);
});

test("the views need nothing that a browser lacks", async () => {
  const entryPoints = ["diff", "checks"].map((name) => `functions/console/views/${name}.tsx`);
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    write: false,
    outdir: "views",
    logLevel: "silent",
  });
  expect(outputFiles).toHaveLength(2);
});
