import { AGAINST_FOLDER, type JobPlan } from "../../../../shared/jobs/protocol/plan.ts";
import type { Job } from "./engine.ts";

/** Takes a bundle apart into the job's own files and, as a job of its own, the design that it compares with. */
export function jobOf(plan: JobPlan, bundle: [string, Uint8Array][]): Job {
  const files = new Map(bundle.filter(([path]) => !path.startsWith(AGAINST_FOLDER)));
  if (!plan.against) return { plan, files };
  const { operation, engine, timeoutSeconds, options } = plan;
  const others = bundle.filter(([path]) => !files.has(path));
  const against = {
    plan: { ...plan.against.design, operation, engine, timeoutSeconds, options },
    files: new Map(others.map(([path, bytes]) => [path.slice(AGAINST_FOLDER.length), bytes])),
  };
  return { plan, files, against };
}
