import { expect, test } from "vitest";
import { check } from "./yosys-jobs.ts";

const synthesize = (clocked) =>
  check(
    {
      "top.sv": `module top(input clk, rst, input [1:0] d, output reg [1:0] q);
        always @(posedge clk or posedge rst) if (rst) q <= 2; else ${clocked} <= d; endmodule`,
    },
    { operation: "synthesize" },
  );

test("a bit that only an asynchronous reset assigns has that value in the netlist", async () => {
  const { artifacts } = await synthesize("q[0]");
  expect(Buffer.from(artifacts[0].bytes).toString()).toContain("assign q[1] = 1'h1;");
});

test("a design without such a bit gets no gate for it", async () => {
  expect((await synthesize("q")).statistics).toMatchObject({ cells: 2, flipFlops: 2 });
});
