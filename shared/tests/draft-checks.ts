// A draft's checks: the latest job of each target that was run in it, and what that job used.
import { z } from "zod";
import { sha256 } from "../base/hash.ts";
import { map, type Work } from "../base/pacer.ts";
import type { ChosenSources } from "../drafts/store/chosen-files.ts";
import type { Draft } from "../drafts/store/draft.ts";
import type { Job } from "../jobs/jobs.ts";
import { jobOptions } from "../jobs/kinds/options.ts";
import type { JobOutcome } from "../jobs/outcome.ts";
import { chooseInputs, type JobWorkspace, type PlannedJob } from "../jobs/plan-job.ts";
import type { Design } from "../jobs/protocol/plan.ts";
import { rtlSettings } from "../rtl/settings.ts";
import { Tables } from "../storage/module.ts";
import { jobOfTarget } from "./plan-target.ts";
import type { Target } from "./targets/target.ts";

export const MAX_CUSTOM_CHECKS = 50;

/** What a job asked for, if it is not exactly a target's job. */
export const customRequest = rtlSettings
  .pick({ top: true, parameters: true, defines: true, plusargs: true })
  .extend({ target: z.string(), operation: z.string(), engine: z.string(), paths: z.array(z.string()) })
  .extend(jobOptions.shape)
  .partial()
  .strip();
export type CustomRequest = z.output<typeof customRequest>;

export type StoredCheck = {
  id: number;
  isBefore: number;
  name: string;
  /** A `CustomRequest` as JSON, or empty. */
  request: string;
  operation: string;
  jobId: string | null;
  /** Null until its job has ended. */
  outcome: JobOutcome | null;
  summary: string | null;
  /** The list of what its job skipped, as JSON. */
  skipped: string;
  stateHash: string;
  inputsHash: string | null;
  bundleBytes: number;
  createdAt: number;
};

/** What `jobs.run` takes to run a check again. */
export const requestOf = ({ name, request }: StoredCheck): CustomRequest =>
  request === "" ? { target: name } : customRequest.parse(JSON.parse(request));

type NewCheck = Pick<StoredCheck, "name" | "operation" | "stateHash" | "inputsHash" | "bundleBytes"> & {
  custom?: CustomRequest;
};

export class DraftChecks extends Tables {
  /** Does nothing unless `sources` are a draft's or its base's. */
  record(
    { draft, isBase }: ChosenSources,
    check: NewCheck,
    started: { job: Job } | { notRun: string },
  ): void {
    if (!draft) return;
    const { jobId, outcome, summary, skipped } =
      "job" in started
        ? started.job
        : { jobId: null, outcome: "not_run", summary: started.notRun, skipped: "[]" };
    const key = [draft.id, Number(isBase), check.name, check.custom ? JSON.stringify(check.custom) : ""];
    this.database.run(
      "INSERT OR REPLACE INTO draft_checks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...key,
      check.operation,
      jobId,
      outcome,
      summary,
      skipped,
      check.stateHash,
      check.inputsHash,
      check.bundleBytes,
      Date.now(),
    );
    if (!check.custom) return;
    this.database.run(
      `DELETE FROM draft_checks WHERE rowid IN (SELECT rowid FROM draft_checks
         WHERE draft = ? AND is_before = ? AND request != '' ORDER BY rowid DESC LIMIT -1 OFFSET ?)`,
      draft.id,
      Number(isBase),
      MAX_CUSTOM_CHECKS,
    );
  }

  of({ id }: Draft): StoredCheck[] {
    return this.database.all<StoredCheck>(
      `SELECT rowid AS id, is_before AS isBefore, name, request, operation, job_id AS jobId, outcome, summary, skipped,
              state_hash AS stateHash, inputs_hash AS inputsHash, bundle_bytes AS bundleBytes, created_at AS createdAt
       FROM draft_checks WHERE draft = ? ORDER BY name`,
      id,
    );
  }

  /** Leaves in `stateHash` the version for which a check held in the end, or nothing. */
  freeze({ id }: StoredCheck, heldFor: string): void {
    this.database.run("UPDATE draft_checks SET state_hash = ? WHERE rowid = ?", heldFor, id);
  }
}

/**
 * While this stays the same, so does every job's plan. It starts with the files' version. What a job compares
 * with can move while the files stay, so the hash of such a job never equals that of the files alone.
 */
export const stateHashOf = ({ settings }: JobWorkspace, { files }: ChosenSources, job?: Design): string =>
  `${files.manifestVersion()} ${sha256(JSON.stringify(settings.get().settings))}${job?.against ? " against" : ""}`;

/**
 * All that a job uses of a project. Unlike the cache's key it leaves out the runner, the choice of waveform,
 * and which lines count as changed.
 */
export function* usedHashOf(
  { operation, design, files }: Pick<PlannedJob, "operation" | "design" | "files">,
  target?: Target,
): Work<string> {
  const {
    dump: _dump,
    dumpChoice: _choice,
    engineVersions: _versions,
    changedLines: _lines,
    ...used
  } = design;
  const contents = yield* map(files, ({ path, version }) => [path, version]);
  return sha256(JSON.stringify([operation, target?.engine, target?.timeoutSeconds, used, contents]));
}

/** The `usedHashOf` of a job that started now, or null if none could. Throws if it cannot be planned. */
export function* usedHashNow(
  workspace: JobWorkspace,
  sources: ChosenSources,
  target: Target | undefined,
  request: CustomRequest,
  bundleBytes: number,
): Work<string | null> {
  if (target && target.lacks.length + target.needs.length > 0) return null;
  const { refusal, ...planned } = yield* inputsNow(workspace, sources, target, request, bundleBytes);
  return refusal === undefined ? yield* usedHashOf(planned, target) : null;
}

/** What a check's job would be given now. Throws if it cannot be planned. */
export function* inputsNow(
  workspace: JobWorkspace,
  sources: ChosenSources,
  target: Target | undefined,
  { target: _name, engine: _engine, ...overrides }: CustomRequest,
  bundleBytes: number,
) {
  const job = target
    ? jobOfTarget(sources, target, overrides)
    : { sources, request: { ...overrides, operation: overrides.operation ?? "analyze" } };
  const { design, bundled, refusal } = yield* chooseInputs(workspace, job.sources, job.request, bundleBytes);
  return { operation: job.request.operation, design, files: bundled, refusal };
}
