import { slang, yosys } from "../../cli/runner/engines/yosys/index.ts";

/** The engines that need nothing installed, without a search for the others' programs. */
export const yosysEngines = [
  { name: "slang", kinds: ["analyze"], version: async () => "1", run: slang.runs.analyze },
  {
    name: "yosys",
    kinds: Object.keys(yosys.runs),
    version: async () => "1",
    run: (job, signal) => yosys.runs[job.plan.operation](job, signal),
  },
];
