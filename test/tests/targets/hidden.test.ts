import { expect, test } from "vitest";
import { chooseTargets, describeHidden } from "../../../shared/tests/choose.ts";
import { bench, design, find } from "./helpers.ts";

test("hidden targets are counted and named, also to whoever asks for one", () => {
  const { targets, hidden } = find({
    "dut.v": design("dut"),
    "a_tb.v": bench("a_tb", "dut"),
    "b_tb.v": bench("b_tb", "dut"),
    "bondpad.json": JSON.stringify({ targets: { b_tb: null, "lint:*": null } }),
  });
  expect(describeHidden(hidden)).toBe("bondpad.json hides 1 test (b_tb) and the lint of 1 design.");
  expect(() => chooseTargets(targets, ["b_tb"], hidden)).toThrow("bondpad.json hides 1 test (b_tb).");
});
