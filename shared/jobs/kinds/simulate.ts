import { defineJobKind } from "./kind.ts";

export const simulate = defineJobKind({
  title: "Simulate",
  command: { name: "sim", description: "run a testbench" },
  // Verilator compiles a simulation first, which takes a runner longer.
  engines: { icarus: { credits: 2, plainVerilog: true }, verilator: { credits: 4 } },
  sources: { simulates: true, readsData: true, binds: true },
  report: {},
  describe: () => [],
});
