// A proof and a bounded check, each through a gateway and a runner, against Yosys's own solver run by hand.
import assert from "node:assert/strict";
import { runInThread } from "../../../cli/runner/engines/yosys/threads.ts";
import { startRunner } from "../../../cli/runner/runner.ts";
import { runJob } from "../../support/job-calls.ts";
import { yosysEngines } from "../../support/yosys-engines.ts";
import { startGateway } from "../support/gateway.ts";
import { compare, milliseconds } from "../support/measure.ts";

/** It has `2 ** bits` words. */
const fifoOf = (
  bits,
  width,
) => `module fifo(input clk, push, pop, input [${width - 1}:0] in, output [${width - 1}:0] out);
  reg [${width - 1}:0] words [0:${2 ** bits - 1}];
  reg [${bits}:0] head = 0, tail = 0, fill = 0;
  reg [${width - 1}:0] first;
  reg holds = 0;
  wire pushes = push && fill < ${2 ** bits}, pops = pop && fill > 0;
  assign out = words[tail[${bits - 1}:0]];
  always @(posedge clk) begin
    if (pushes) words[head[${bits - 1}:0]] <= in;
    head <= head + pushes;
    tail <= tail + pops;
    fill <= fill + pushes - pops;
    if (pushes && head[${bits - 1}:0] == 0) begin first <= in; holds <= 1; end
  end
  always @* begin
    assert (fill <= ${2 ** bits});
    assert (fill == ${bits + 1}'(head - tail));
    if (holds) assert (words[0] == first);
  end
endmodule
`;

export default async function prove({ scratch }) {
  await using gateway = await startGateway(scratch);
  const { token } = await gateway.admin("runners/create", { name: "bench", pool: true });
  const runner = startRunner({ url: gateway.origin, token }, yosysEngines, () => {});
  await runner.online;

  async function row(name, fifo, depth, search) {
    const place = await gateway.newProject([["fifo.sv", fifo]]);
    const call = (tool, args) => gateway.call(tool, { ...place, ...args });
    const script = `read_slang -j 1 fifo.sv; prep -flatten; memory_map; async2sync; chformal -lower; dffunmap; sat ${search} -prove-asserts -verify`;
    const request = { script, files: new Map([["fifo.sv", fifo]]), outputs: [] };
    const byJob = async () =>
      assert.ok((await runJob(call, { operation: "prove", top: "fifo", depth })).passed);
    const byHand = async () =>
      assert.equal((await runInThread(request, new AbortController().signal)).ending, "finished");
    const sides = { measured: () => milliseconds(byJob), against: () => milliseconds(byHand) };
    return { name, unit: "ms", atMost: 1.3, ...(await compare(sides, { warmUps: 1, rounds: 5 })) };
  }
  try {
    return [
      await row("a proof, 8 × 8 bits : Yosys's sat", fifoOf(3, 8), undefined, "-tempinduct"),
      await row("a proof, 16 × 32 bits : Yosys's sat", fifoOf(4, 32), undefined, "-tempinduct"),
      await row("12 steps, 8 × 8 bits : Yosys's sat", fifoOf(3, 8), 12, "-seq 12"),
    ];
  } finally {
    await runner.stop();
  }
}
