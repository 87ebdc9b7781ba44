import type { EngineResult, Job } from "../../../cli/runner/engines/common/engine.ts";
import { verdict } from "../../../shared/jobs/protocol/plan.ts";
import type { SelectionRequest } from "../../../shared/jobs/selection/select.ts";
import type { RtlSettings } from "../../../shared/rtl/settings.ts";
import { type Contents, memorySources } from "../../jobs/memory-sources.ts";
import { selectSources } from "../../support/at-once.ts";
import { yosysEngines } from "../../support/yosys-engines.ts";

export function jobOf(
  contents: Contents,
  request: Partial<SelectionRequest> = {},
  rtl: RtlSettings = {},
): Job {
  const sources = memorySources(contents, rtl);
  const { operation = "analyze" } = request;
  const { design, files } = selectSources(sources, { top: "top", ...request, operation });
  return {
    plan: { ...design, operation, engine: operation === "analyze" ? "slang" : "yosys", timeoutSeconds: 50 },
    files: new Map(files.map((file) => [file.path, sources.files.bytes(file)])),
  };
}

export async function run(job: Job, signal = new AbortController().signal): Promise<EngineResult> {
  const engine = yosysEngines.find(({ name }) => name === job.plan.engine);
  if (!engine) throw new Error(`No engine ${job.plan.engine}`);
  const result = await engine.run(job, signal);
  verdict.parse(result);
  return result;
}

export const check = (...design: Parameters<typeof jobOf>) => run(jobOf(...design));
export const places = ({ diagnostics }: EngineResult) =>
  diagnostics.map(({ code, path, line }) => `${code} ${path}:${line}`);
