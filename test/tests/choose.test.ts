import { expect, test } from "vitest";
import { matching } from "../../shared/tests/choose.ts";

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
