import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { NotUnderstood, outputOf } from "../../../../shared/rtl/sby/python.ts";
import { openProject } from "../../../corpus/faults/project.ts";
import { writeFiles } from "../../../corpus/testbenches/checkout.ts";

const FILES = {
  "rtl/count.v": `module count #(parameter LAST = 5) (input clk, en, output reg [3:0] n = 0);
    always @(posedge clk) if (en) n <= n == LAST ? 0 : n + 1;
  \`ifdef OWN
    always @* assume (!en);
  \`endif
  endmodule`,
  "formal/props.sv": `module props #(parameter LAST = 5) (input clk, en);
    wire [3:0] n;
    count #(LAST) dut(.clk(clk), .en(en), .n(n));
  \`ifdef OWN
    always @(posedge clk) begin low: assert (n <= 5); top: cover (n == 5); end
  \`endif
  endmodule`,
  "formal/count.sby": `[tasks]
good prove
short wide bmc
long wide bmc
broken wide prove
reach
odd prove
live
good short long broken reach odd live: default
spare prove

[options]
prove: mode prove
bmc:
mode bmc
depth 7
--
short: depth 6
broken: expect fail
reach: mode cover
live: mode live

[engines]
smtbmc

[script]
read -formal renamed.v
read -formal -DOWN props.sv
--pycode-begin--
output("hierarchy -top props -chparam LAST %d" % (9 if "wide" in tags else 5))
--pycode-end--
odd: cutpoint props/n
prep -top props

[files]
props.sv
renamed.v ../rtl/count.v
`,
};

test("a .sby file's tasks run as targets, and a counterexample can be sampled and traced", async () => {
  const folder = mkdtempSync(join(tmpdir(), "bondpad-sby-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFiles(folder, FILES);
  await using project = openProject(folder);
  const { targets } = await project.call("tests.list", { match: "sby:*" });
  expect(targets.filter(({ needs }) => needs?.length).map(({ name }) => name)).toEqual([
    "sby:count:live",
    "sby:count:spare",
  ]);

  const results = {};
  for (const task of ["good", "short", "long", "broken", "reach", "odd"])
    results[task] = await project.call("jobs.run", { target: `sby:count:${task}` });
  const told = ({ outcome, properties }) =>
    `${outcome}: ${properties.map(({ name, status, step }) => `${name} ${status} ${step}`).join()}`;
  expect(Object.values(results).map(told)).toEqual([
    "passed: low proved null",
    "passed: low bounded 6",
    "failed: low failed 6",
    "passed: low failed 6",
    "passed: top covered 5",
    "unclear: low proved null",
  ]);
  expect(results.odd.skipped.map(({ what }) => what)).toContain('the command "cutpoint props/n"');

  const { jobId, failureTime } = results.long;
  const { rows } = await project.call("waves.sample", {
    jobId,
    signals: ["props.dut.n"],
    clock: "props.clk",
  });
  expect(rows.map(([, value]) => value).join("")).toBe("0123456");
  const { steps } = await project.call("waves.trace", { jobId, signal: "props.n", at: failureTime });
  expect(steps).toContainEqual(
    expect.objectContaining({ signal: "props.dut.n", value: "6", path: "rtl/count.v", line: 2 }),
  );
  expect(JSON.stringify(steps)).not.toContain("a race");
});

test("Python that chooses lines is followed, and any other is not guessed at", () => {
  const code = [
    'cmd = "a"',
    'if "x" not in tags:',
    '\tcmd += " b"',
    'elif task == "t" and not False:',
    '\tcmd += " %s%d" % (task, 2)',
    "else:",
    '\tcmd = "c"',
    "output(cmd);",
  ];
  expect([
    outputOf(code, "t", new Set()),
    outputOf(code, "t", new Set(["x"])),
    outputOf(code, "u", new Set(["x"])),
  ]).toEqual([["a b"], ["a t2"], ["c"]]);
  for (const line of [
    "import os",
    "for x in tags:",
    'output("a" * 2)',
    'output("%x" % 3)',
    "output(missing)",
  ])
    expect(() => outputOf([line], "t", new Set())).toThrow(NotUnderstood);
});
