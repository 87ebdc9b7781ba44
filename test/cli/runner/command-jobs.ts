import { findEngines } from "../../../cli/runner/engines/available.ts";
import { openToolFolders } from "../../../cli/runner/sandbox/tool-folders.ts";
import { jobPlan, verdict } from "../../../shared/jobs/protocol/plan.ts";

const found = new Map();

/** Runs a command in the real sandbox. `outcome` is what the gateway would make of the verdict. */
export async function runCommand(line, texts = {}, options = {}) {
  const { engine = "shell", limits, tools, settings, ...command } = options;
  const key = JSON.stringify([limits, tools]);
  if (!found.has(key)) found.set(key, findEngines(false, limits, openToolFolders(tools)));
  const { engines } = await found.get(key);
  const plan = jobPlan.parse({
    operation: "command",
    engine,
    top: "test",
    sources: [],
    includeDirs: [],
    defines: {},
    parameters: {},
    plusargs: [],
    stubs: "",
    modules: [],
    dumpsWaveform: false,
    timeoutSeconds: 100,
    command: { line, cwd: "", artifacts: [], executables: [], links: [], ...command },
    ...settings,
  });
  const files = new Map(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]));
  const result = await engines
    .find(({ name }) => name === engine)
    .run({ plan, files }, new AbortController().signal);
  const { passed, notRun, refused } = verdict.parse(result);
  const outcome = notRun || refused ? "not_run" : passed === null ? "unclear" : passed ? "passed" : "failed";
  return { ...result, outcome, said: `${outcome}: ${result.summary}` };
}
