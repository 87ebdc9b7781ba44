// Which check a single job in a draft is: a target's if it is that target's very job, and otherwise one of its own.
import { CallError } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import { clip } from "../base/text.ts";
import { chosenSources } from "../drafts/store/chosen-files.ts";
import type { Job } from "../jobs/jobs.ts";
import { optionsIn } from "../jobs/kinds/options.ts";
import { chooseInputs, type JobWorkspace } from "../jobs/plan-job.ts";
import type { ReadyJob } from "../jobs/start.ts";
import { attemptWork } from "../rtl/manifests/source.ts";
import { targetNamed } from "./choose.ts";
import {
  customRequest,
  type CustomRequest,
  type DraftChecks,
  stateHashOf,
  usedHashNow,
  usedHashOf,
} from "./draft-checks.ts";
import { findTargets } from "./targets/find.ts";
import type { Target } from "./targets/target.ts";

type Workspace = JobWorkspace & { draftChecks: DraftChecks };

/** For a job that has just been submitted, when the files and settings are still those of its estimate. */
export function* recordSubmitted(workspace: Workspace, estimateId: string, job: Job): Work<void> {
  const { inDraft, asked, operation } = workspace.estimates.get(estimateId);
  if (!inDraft || !asked) return;
  const request = customRequest.parse(JSON.parse(asked.request));
  const sources = yield* chosenSources(workspace, inDraft);
  const { design, bundled } = yield* chooseInputs(
    workspace,
    sources,
    { ...request, operation },
    asked.bundleBytes,
  );
  const ready = { sources, operation, engine: job.engine, design, files: bundled };
  yield* recordCheck(workspace, request, ready, job, asked.bundleBytes);
}

export function* recordCheck(
  workspace: Workspace,
  asked: CustomRequest,
  ready: Pick<ReadyJob, "sources" | "operation" | "engine" | "design" | "files">,
  job: Job,
  bundleBytes: number,
): Work<void> {
  const { sources, operation, engine, design } = ready;
  if (!sources.draft) return;
  const found = yield* attemptWork(findTargets(sources));
  const targets = found instanceof CallError ? [] : found.targets;
  const named = asked.target === undefined ? undefined : targetNamed(targets, asked.target);
  const request = named ? { ...asked, target: named.name } : asked;
  // A job that names no target has the policy's time limit.
  const isAlike = (target: Target) =>
    target.operation === operation && target.top === design.top && target.timeoutSeconds === undefined;
  const check = { operation, stateHash: stateHashOf(workspace, sources, design), bundleBytes };

  for (const target of named ? [named] : targets.filter(isAlike)) {
    if ((target.engine ?? engine) !== engine) continue;
    const inputsHash = yield* usedHashOf(ready, target);
    if (inputsHash === (yield* attemptWork(usedHashNow(workspace, sources, target, {}, bundleBytes))))
      return workspace.draftChecks.record(sources, { ...check, name: target.name, inputsHash }, { job });
  }
  const name = nameOf(request.target ?? `${operation} ${design.top}`, request);
  const inputsHash = yield* usedHashOf(ready, named);
  workspace.draftChecks.record(sources, { ...check, name, inputsHash, custom: request }, { job });
}

function nameOf(subject: string, request: CustomRequest) {
  const { parameters, defines, plusargs = [], paths = [], engine } = request;
  const values = Object.entries({ ...optionsIn(request), ...parameters, ...defines }).map(([name, value]) =>
    name === "coverage" && value === true ? name : `${name}=${value}`,
  );
  const changes = [...values, ...plusargs, ...paths, ...(engine ? [engine] : [])];
  return `${subject} (${changes.length > 0 ? `with ${clip(changes.join(" "), 120)}` : "not a target"})`;
}
