// Icarus where a runner finds it, which need not be on the PATH.
import { join } from "node:path";
import { IVERILOG } from "../../cli/runner/engines/icarus/index.ts";

export const iverilog = IVERILOG.find() ?? "iverilog";
export const vvp = join(iverilog, "../vvp");
