import { sha256 } from "../base/hash.ts";
import { canonicalJson } from "../base/json.ts";
import { KiB } from "../base/limits.ts";
import { takeFitting } from "../base/response-budget.ts";
import { chosenSources, type DraftOrRef } from "../drafts/store/chosen-files.ts";
import { type JobRequest, type JobWorkspace, planJob } from "./plan-job.ts";
import type { JobTerms } from "./protocol/terms.ts";

export const rtlVersionOf = ({ settings }: JobWorkspace): string => sha256(canonicalJson(settings.rtl()));

/** Plans a job, and keeps the plan for `jobs.submit`. */
export function* estimateJob(
  workspace: JobWorkspace,
  { draft, ref, ...request }: JobRequest & DraftOrRef,
  terms: JobTerms,
) {
  const sources = yield* chosenSources(workspace, { draft, ref });
  const { operation, design, files, needed, notes, reason, ...planned } = yield* planJob(
    workspace,
    sources,
    request,
    terms,
  );
  const offers = planned.offers.map((offer) => ({ offerId: crypto.randomUUID(), ...offer }));
  const { id, version, text, timeoutSeconds, bundleBytes } = terms.policy;
  const [manifestVersion, { commit }] = [sources.files.manifestVersion(), sources];
  const unusable = { sources: [], modules: [], stubs: "", includes: {}, shadowed: {}, dataNames: {} };
  const stored = workspace.estimates.add({
    operation,
    // Without an offer nothing can be submitted, and the design may be too large to keep.
    design: reason ? { ...design, ...unusable, against: undefined, changedLines: undefined } : design,
    paths: reason ? [] : files.map(({ path }) => path),
    notes,
    offers,
    manifestVersion,
    commit,
    ...(draft !== undefined && {
      inDraft: { draft, ref },
      asked: { request: JSON.stringify(request), bundleBytes },
    }),
    rtlVersion: rtlVersionOf(workspace),
    policy: { id, version, timeoutSeconds },
  });
  return {
    ...stored,
    operation,
    top: design.top,
    ...(commit && { commit }),
    manifestVersion,
    offers,
    ...(reason && { reason }),
    policy: { id, version, text },
    sources: needed,
    skipped: design.skipped,
    creditsLeft: terms.creditsLeft,
    notes: takeFitting(notes, 10, 32 * KiB).taken,
  };
}
