import * as fc from "fast-check";
import { RE2JS } from "re2js";
import { expect, test } from "vitest";
import { complete } from "../../shared/base/pacer.ts";
import { findInLongLine } from "../../shared/sources/long-lines.ts";
import { matcherFor } from "../../shared/sources/matchers.ts";

const ATOMS = [
  "a",
  "b",
  "K",
  " ",
  "😀",
  ".",
  "[ab]",
  "[^a]",
  "\\w",
  "\\b",
  "\\B",
  "^",
  "$",
  "(?m:^)",
  "(?s:.)",
  "",
];
const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(...ATOMS),
    fc.array(tie("expression"), { minLength: 2, maxLength: 3 }).map((parts) => parts.join("")),
    fc.array(tie("expression"), { minLength: 2, maxLength: 3 }).map((parts) => `(${parts.join("|")})`),
    fc
      .tuple(tie("expression"), fc.constantFrom("*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}"))
      .map(([inner, times]) => `(?:${String(inner)})${times}`),
  ),
}));
const characters = fc.array(fc.constantFrom("a", "b", "A", "k", " ", "\r", "😀"), { maxLength: 12 });

test("the search that can pause within a line finds what RE2JS does", async () => {
  const property = fc.property(
    expression,
    fc.boolean(),
    characters,
    fc.nat(3),
    (source, folds, units, skipped) => {
      const compiled = RE2JS.compile(source, folds ? RE2JS.CASE_INSENSITIVE : 0);
      const [line, from] = [units.join(""), units.slice(0, skipped).join("").length];
      const matcher = compiled.matcher(line);
      const wanted = matcher.find(from) ? [matcher.start(), matcher.end()] : undefined;
      expect(complete(findInLongLine(compiled, line, from))).toEqual(wanted);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("one long line is searched in many steps", () => {
  const find = matcherFor({ query: "a[ab]{20}c", regex: true });
  const steps = [...find(`${"ab".repeat(50_000)}bbc`, 0, "a")];
  expect(steps.filter(Boolean)).toEqual([]);
  expect(steps.length).toBeGreaterThan(20);
  expect([...find(`${"ab".repeat(50_000)}ac`, 0, "a")].filter(Boolean)).toEqual([
    { offset: 99_980, length: 22 },
  ]);
});

test.each([
  `(?:${"abcd".repeat(700)}){1000}`,
  "((a{30}){30})".repeat(300),
  `(?i)${"[B-\\x{1e900}]".repeat(250)}`,
])("an expression that would take long to compile is refused", (query) =>
  expect(() => matcherFor({ query, regex: true })).toThrow("too large"),
);

test.each(["\\x{1000}{1000}", "[(]{900}\\){900}", "\\Q(){1000}{1000}\\E"])(
  "%s is not taken for a huge one",
  (query) => {
    expect(() => matcherFor({ query, regex: true })).not.toThrow();
  },
);
