import { slang, yosys } from "../../cli/runner/engines/yosys/index.ts";

/** The engines that need nothing installed, without a search for the others' programs. */
export const yosysEngines = [
  { name: "slang", kinds: ["analyze"], version: async () => "1", run: slang.runs.analyze },
  { name: "yosys", kinds: ["synthesize"], version: async () => "1", run: yosys.runs.synthesize },
];
