import { expect, test } from "vitest";
import { chooseTargets, matching } from "../../shared/tests/choose.ts";

test("a glob with a folder also matches the files that targets were found in", () => {
  const targets = [
    { name: "low/tb/core_tb", path: "low/tb/core_tb.v" },
    { name: "high/tb/core_tb", path: "high/tb/core_tb.v" },
    { name: "pad_tb", path: "low/tb/pad_tb.v" },
    { name: "other", path: "rtl/pad.v" },
    { name: "firmware", path: null },
  ];
  const names = (pattern) => matching(targets, pattern).map(({ name }) => name);
  expect(names("low/tb/*")).toEqual(["low/tb/core_tb", "pad_tb"]);
  expect(names("pad*")).toEqual(["pad_tb"]);
});

test("the end of a name is enough for the only test that has it", () => {
  const tests = ["aes:tb_aes", "low/pad_tb", "high/pad_tb", "top", "core:top"].map((name) => ({ name }));
  const targets = [...tests, { name: "lint:aes", operation: "analyze" }];
  const names = (pattern) => chooseTargets(targets, [pattern]).map(({ name }) => name);
  expect([names("tb_aes"), names("top")]).toEqual([["aes:tb_aes"], ["top"]]);
  expect(() => names("aes")).toThrow("Did you mean lint:aes?");
  expect(() => names("core")).toThrow("No target matches");
});
