import { expect, test } from "vitest";
import { conditionText } from "../../../shared/waves/causes/condition-text.ts";

test.each([
  ["is_load, op[1:0] == 2: begin : named", ["is_load"], "is_load, op[1:0] == 2"],
  ["pkg::IDLE: if (go) begin", ["go"], "if (go)"],
  ["end else if (a && (b || c)) begin", ["a"], "if (a && (b || c))"],
  ["always @(posedge clk) if (rst) n <= 0; else if (en) n <= a ? b : c;", ["en"], "if (en)"],
  ["if (a) n <= 0; else if (a || b) n <= 1;", ["a"], "the condition on a"],
  ["if (`FULL) n <= 0; else if (a) n <= 1;", ["a"], "the condition on a"],
  ["a && b) begin", ["a"], "a && b)"],
])("%s", (line, names, expected) => expect(conditionText(line, names)).toBe(expected));
