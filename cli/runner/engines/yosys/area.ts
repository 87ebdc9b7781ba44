// A synthesis job: the design, for its device if it has one, and the change since `against`.
import { isDeepStrictEqual } from "node:util";
import { canonicalJson } from "../../../../shared/base/json.ts";
import { clip } from "../../../../shared/base/text.ts";
import { describeChange } from "../../../../shared/jobs/kinds/synthesize.ts";
import { MAX_DIAGNOSTICS } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping } from "../../../../shared/jobs/protocol/skipped.ts";
import type { EngineResultOf, Job } from "../common/engine.ts";
import { withPrimitives } from "./primitives.ts";
import { changeBetween } from "./statistics.ts";
import { synthesize } from "./synthesize.ts";

type Result = EngineResultOf<"synthesize">;

export async function measureArea(job: Job, signal: AbortSignal): Promise<Result> {
  const now = await forDevice(job, signal);
  const [{ against }, since] = [job, job.plan.against?.name];
  if (!against || since === undefined || !now.statistics) return now;

  const before = isSameDesign(job, against) ? now : await forDevice(against, signal);
  const skipped = now.skipped ?? [];
  if (!before.statistics) {
    const lack = skipping(`the change since ${since}`, `That version gives no netlist. ${before.summary}`);
    return { ...now, skipped: [...skipped, lack], ...(!before.completed && { repeatable: false }) };
  }
  const onlyBefore = (before.skipped ?? [])
    .filter(({ what }) => !skipped.some((own) => own.what === what))
    .map(({ what, why }) => skipping(`${what} at ${since}`, why));
  const change = changeBetween(before.statistics, now.statistics, since);
  return {
    ...now,
    summary: `${clip(now.summary, 1200)} Since ${since}: ${clip(describeChange(now.statistics, change), 600)}.`,
    skipped: [...skipped, ...onlyBefore],
    change,
  };
}

async function forDevice(given: Job, signal: AbortSignal): Promise<Result> {
  const device = given.plan.options?.device;
  if (!device) return synthesize(given, signal);
  const { job, skipped, notes } = await withPrimitives(given, device, signal);
  const result = await synthesize(job, signal);
  const diagnostics = [...result.diagnostics.slice(0, MAX_DIAGNOSTICS - notes.length), ...notes];
  return { ...result, diagnostics, skipped: [...(result.skipped ?? []), ...skipped] };
}

function isSameDesign(own: Job, other: Job): boolean {
  const inputs = ({ plan, files }: Job) => {
    const { against: _against, skipped: _skipped, engineVersions: _versions, dump: _dump, ...design } = plan;
    return [canonicalJson(design), files];
  };
  return isDeepStrictEqual(inputs(own), inputs(other));
}
