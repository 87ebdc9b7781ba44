import { expect, test } from "vitest";
import { GROUP_NAMES, readGroup } from "./groups.ts";
import { score } from "./score.ts";

const row = (seed, label, outcome) => ({ repository: "owner/name", seed, label, outcome });
const cleanPasses = (count) => Array.from({ length: count }, () => row(0, "passed", "passed"));

test.each([
  ["failed", "passed", false],
  ["unclear", "passed", false],
  ["passed", "failed", false],
  ["failed", "unclear", true],
  ["unclear", "failed", true],
])("a fault labelled %s with the outcome %s meets the bar: %s", (label, outcome, isMet) => {
  expect(score([...cleanPasses(20), row(1, label, outcome)]).isMet).toBe(isMet);
});

test("95% of the clean designs must pass", () => {
  expect(score([...cleanPasses(19), row(0, "passed", "unclear")]).isMet).toBe(true);
  expect(score([...cleanPasses(18), row(0, "passed", "not_run")]).isMet).toBe(false);
});

test.each(GROUP_NAMES)("%s lists labelled, self-checking testbenches, at most 5 by an author", (name) => {
  const testbenches = readGroup(name);
  const qualifies = ({ cases }) =>
    cases.some(({ seed, label }) => seed === 0 && label === "passed") &&
    cases.some(({ label }) => label === "failed") &&
    cases.every(({ label }) => label !== null);
  expect(testbenches.filter((each) => !qualifies(each))).toEqual([]);
  const byAuthor = Map.groupBy(testbenches, ({ repository }) => repository.split("/")[0]);
  expect([...byAuthor.keys()].filter((author) => byAuthor.get(author).length > 5)).toEqual([]);
});
