import { expect, test } from "vitest";
import { complete } from "../../shared/base/pacer.ts";
import { changesVerdict } from "../../shared/drafts/review/verdict-statements.ts";

const DESIGN = `\`define CHECK(x) assert (x)
module fifo(input clk, full, push);
  assign a = 1;
  \`ASSERT(NoDrop, !drop)
  assign b = 2;
  property held; @(posedge clk) req |=> ack; endproperty
  assert property (held);
  always @(posedge clk) begin
    count <= count + 1;
    if (full && push) begin
      $display("count is %d", count);
      $fatal(1);
    end
  end
\`ifdef FORMAL
  always @* assert (count < 8);
\`endif
endmodule
`;

test.each([
  ["count < 8", "count < 9", true],
  ["always @* assert", "// always @* assert", true],
  ["|=> ack", "|=> 1", true],
  ["full && push", "0", true],
  ["FORMAL", "NEVER", true],
  ["!drop", "1", true],
  ["assert (x)", "", true],
  ["assign a = 1;", "initial $finish;", true],
  ["assign a = 1;", "initial $assertoff;", true],
  ["assign a = 1;", "assume property (!push);", true],
  ["assign a = 1;", 'initial $display("All tests passed");', true],
  ["assign a = 1;", "assert property (a);", false],
  ["a = 1", "a = 0", false],
  ["b = 2", "b = 3", false],
  ["count + 1", "count + 2", false],
  ["assert property (held);", "assert property ( // Why\n held );", false],
  [/\n/g, "\r\n", false],
])("%s as %j changes the verdict: %s", (from, to, expected) => {
  expect(
    complete(
      changesVerdict(
        DESIGN,
        DESIGN.replace(from, () => to),
      ),
    ),
  ).toBe(expected);
});
