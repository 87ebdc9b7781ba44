import { expect, test } from "vitest";
import { splitAtConflicts, withChoices } from "../../shared/diff/conflict-markers.ts";

const marked = (ours, theirs, size = 7) =>
  `${"<".repeat(size)} HEAD\n${ours}${"=".repeat(size)}\n${theirs}${">".repeat(size)} topic\n`;

test("a heading's rule and shorter markers are text", () => {
  const inner = marked("a\n", "b\n");
  expect(withChoices(`Title\n=======\n${marked(inner, "", 9)}end`, ["ours"])).toBe(
    `Title\n=======\n${inner}end`,
  );
});

test("markers that could be read in two ways, or do not close, give no conflicts to choose from", () => {
  expect(splitAtConflicts(marked("Title\n=======\n", "b\n"))).toBeUndefined();
  expect(splitAtConflicts("<<<<<<< HEAD\na\n=======\n")).toBeUndefined();
  expect(splitAtConflicts("a\n>>>>>>> topic\n")).toBeUndefined();
});

test("each conflict needs exactly one choice", () => {
  for (const choices of [[], ["ours", "ours"]])
    expect(withChoices(marked("a\n", "b\n"), choices)).toBeUndefined();
});
