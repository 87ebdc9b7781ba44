import { findSandbox, findTools, type Missing, missingTool, TOOL_NAMES } from "../sandbox/programs.ts";
import type { Limits } from "../sandbox/sandbox.ts";
import type { Engine } from "./common/engine.ts";
import { icarus } from "./icarus/index.ts";
import { nativeEngine } from "./simulators/engine.ts";
import { verilator } from "./verilator/index.ts";

/** The native engines that this machine can run, and what it lacks for the others. */
export async function nativeEngines(options: {
  unsandboxed: boolean;
  limits?: Partial<Limits>;
}): Promise<{ engines: Engine[]; missing: Missing[] }> {
  const tools = findTools();
  const missing = TOOL_NAMES.filter((name) => name !== "bwrap" && !tools[name]).map(missingTool);
  const sandbox = await findSandbox(tools);
  if ("advice" in sandbox && !options.unsandboxed) return { engines: [], missing: [sandbox, ...missing] };

  // `unsandboxed` allows a job to run without a sandbox. Where there is one, it is still used.
  const setup = { bubblewrap: "advice" in sandbox ? undefined : sandbox, limits: options.limits };
  const engines: Engine[] = [];
  if (tools.icarus) engines.push(nativeEngine("icarus", { ...setup, tools: [tools.icarus] }, icarus));
  if (tools.verilator && tools.compiler && tools.make) {
    const programs = [tools.verilator, tools.compiler, tools.make];
    engines.push(nativeEngine("verilator", { ...setup, tools: programs }, verilator));
  }
  return { engines, missing };
}
