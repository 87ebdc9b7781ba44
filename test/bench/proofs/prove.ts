// A proof and a bounded check, each through a gateway and a runner, against Yosys's own solver run by hand.
import assert from "node:assert/strict";
import { runInThread } from "../../../cli/runner/engines/yosys/threads.ts";
import { startRunner } from "../../../cli/runner/runner.ts";
import { runJob } from "../../support/job-calls.ts";
import { yosysEngines } from "../../support/yosys-engines.ts";
import { startGateway } from "../support/gateway.ts";
import { compare, milliseconds } from "../support/measure.ts";

const FIFO = `module fifo(input clk, push, pop, input [7:0] in, output [7:0] out);
  reg [7:0] words [0:7];
  reg [3:0] head = 0, tail = 0, fill = 0;
  reg [7:0] first;
  reg holds = 0;
  wire pushes = push && fill < 8, pops = pop && fill > 0;
  assign out = words[tail[2:0]];
  always @(posedge clk) begin
    if (pushes) words[head[2:0]] <= in;
    head <= head + pushes;
    tail <= tail + pops;
    fill <= fill + pushes - pops;
    if (pushes && head[2:0] == 0) begin first <= in; holds <= 1; end
  end
  always @* begin
    assert (fill <= 8);
    assert (fill == 4'(head - tail));
    if (holds) assert (words[0] == first);
  end
endmodule
`;

export default async function prove({ scratch }) {
  await using gateway = await startGateway(scratch);
  const place = await gateway.newProject([["fifo.sv", FIFO]]);
  const call = (tool, args) => gateway.call(tool, { ...place, ...args });
  const { token } = await gateway.admin("runners/create", { name: "bench", pool: true });
  const runner = startRunner({ url: gateway.origin, token }, yosysEngines, () => {});
  await runner.online;

  async function row(name, depth, search) {
    const script = `read_slang -j 1 fifo.sv; prep -flatten; memory_map; async2sync; chformal -lower; dffunmap; sat ${search} -prove-asserts -verify`;
    const request = { script, files: new Map([["fifo.sv", FIFO]]), outputs: [] };
    const byJob = async () =>
      assert.ok((await runJob(call, { operation: "prove", top: "fifo", depth })).passed);
    const byHand = async () =>
      assert.equal((await runInThread(request, new AbortController().signal)).ending, "finished");
    const sides = { measured: () => milliseconds(byJob), against: () => milliseconds(byHand) };
    return { name, unit: "ms", atMost: 1.3, ...(await compare(sides, { warmUps: 1, rounds: 2 })) };
  }
  try {
    return [
      await row("a proof : Yosys's sat", undefined, "-tempinduct"),
      await row("12 steps : Yosys's sat", 12, "-seq 12"),
    ];
  } finally {
    await runner.stop();
  }
}
