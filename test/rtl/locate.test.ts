import { expect, test } from "vitest";
import { complete } from "../../shared/base/pacer.ts";
import { shapeOf } from "../../shared/rtl/design/constants.ts";
import { locate } from "../../shared/rtl/design/locate.ts";
import { pathOf } from "../../shared/rtl/design/scope.ts";
import { instancesOf, readLibrary } from "../../shared/sources/logic.ts";
import { memorySources } from "../jobs/memory-sources.ts";

const SOURCE = `
package p; typedef struct packed { logic [2:0] op; logic last; } beat; endpackage
module leaf #(parameter W = 1) (input [W-1:0] d); reg [7:0] mem [0:3]; endmodule
module mid; leaf deep (); endmodule
module top (input clk);
  import p::*;
  beat s;
  for (genvar i = 1; i < 3; i++) begin : lane leaf #(.W(i * 4)) u (); end
  if (0) wire w; else if (1) wire [1:0] w;
  leaf row [1:0] ();
  mid m (); defparam m.deep.W = 5;
  always @(posedge clk) begin : step integer t; end
  wire \\odd.name ;
  ghost g ();
endmodule`;
const { design } = complete(instancesOf(complete(readLibrary(memorySources({ "a.sv": SOURCE }))), "top"));

test.each([
  ["top.lane[2].u.d", "top.lane[2].u.d", 8, []],
  ["TOP.top.lane[1].u.d[3:0]", "top.lane[1].u.d", 4, []],
  ["TOP.clk", "top.clk", 1, []],
  ["top.row[1].mem[3]", "top.row[1].mem", 32, [3]],
  ["top.s.op", "top.s", 4, ["op"]],
  ["top.genblk2.w", "top.genblk2.w", 2, []],
  ["top.genblk5.w", "top.genblk2.w", 2, []],
  ["top.m.deep.d", "top.m.deep.d", 5, []],
  ["top.step.t", "top.step.t", 32, []],
  ["top.\\odd.name", "top.odd.name", 1, []],
])("the dump's %s is the source's %s", (name, path, width, selects) => {
  const found = locate(design, name);
  expect([pathOf(found.named), shapeOf(found.named).width, found.selects]).toEqual([path, width, selects]);
});

test("a name that the source lacks gets a reason", () => {
  expect(locate(design, "top.g.q").reason).toContain("the module ghost is not in");
  expect(locate(design, "top.lane[3].u.d").reason).toContain("lane[3] is not found");
  expect(locate(design, "other.clk").reason).toContain("no top module");
});
