// All that a reviewer is told of a draft, but for the lines that changed.
import { z } from "zod";
import { CallError } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import { listSome } from "../../base/text.ts";
import { attemptWork } from "../../rtl/manifests/source.ts";
import { CONFIG_FILE } from "../../tests/targets/config-schema.ts";
import type { DraftWorkspace } from "../merge/changes.ts";
import { planDraftMerge } from "../merge/plan.ts";
import { commitWarnings } from "../merge/uncommitted.ts";
import type { Draft } from "../store/draft.ts";
import { type ChangedFile, changedFilesOf } from "./changed-files.ts";
import { checksOf, type ChecksWorkspace } from "./checks.ts";
import { comparisonsOf } from "./evidence.ts";
import type { ReviewModules } from "./feature.ts";
import { changedContentAt, type Place } from "./notes.ts";
import type { ReviewedFile } from "./patch.ts";
import { coverageOf } from "./reached-lines.ts";
import { sidesOf } from "./side.ts";
import { testFilesAmong } from "./test-files.ts";
import { changedVerdicts } from "./verdict-statements.ts";

export type ReviewWorkspace = DraftWorkspace & ChecksWorkspace & ReviewModules;

/** `inDraft` marks one that an update has left in the draft's own files. */
export const draftConflict = z.object({
  path: z.string(),
  kind: z.string(),
  inDraft: z.literal(true).optional(),
});
export type DraftConflict = z.output<typeof draftConflict>;

/** What stands in the way of a merge. */
function* obstaclesTo(
  workspace: DraftWorkspace,
  draft: Draft,
): Work<{ conflicts: DraftConflict[]; otherBranch?: string; warning?: string; ofCommit?: string[] }> {
  if (draft.closedAt !== null) return { conflicts: [] };
  const plan = yield* attemptWork(planDraftMerge(workspace, draft));
  if (plan instanceof CallError)
    return { conflicts: [], warning: `It could not be searched for conflicts. ${plan.message}` };
  const { conflicts, unresolved, otherBranch } = plan;
  return {
    conflicts: [
      ...unresolved.map(({ path, kind }) => ({ path, kind, inDraft: true as const })),
      ...conflicts,
    ],
    otherBranch,
    ofCommit: otherBranch ? [] : yield* commitWarnings(workspace, draft, plan.changes),
    warning:
      otherBranch &&
      `It is for ${draft.baseBranch}, and cannot be merged while the saved files are on ${otherBranch}.`,
  };
}

export function* reviewOf(workspace: ReviewWorkspace, draft: Draft) {
  const sides = yield* sidesOf(workspace, draft);
  const changes = yield* changedFilesOf(workspace, draft);
  const { warning, ofCommit = [], ...obstacles } = yield* obstaclesTo(workspace, draft);
  const { warnings, stored, ...checks } = yield* checksOf(workspace, draft, sides);
  const testFiles = yield* testFilesAmong(workspace, changes, sides);
  const isTest = ({ path, from = path }: ChangedFile) => testFiles.has(path) || testFiles.has(from);
  const asserting = yield* changedVerdicts(
    workspace.files,
    changes.filter((file) => !isTest(file)),
  );
  function affects({ path, from = path }: ChangedFile): ReviewedFile["affects"] {
    if (path === CONFIG_FILE || from === CONFIG_FILE) return "targets";
    return testFiles.has(path) || testFiles.has(from) || asserting.has(path) ? "tests" : undefined;
  }
  const tests = changes.filter((file) => isTest(file) && affects(file) === "tests").map(({ path }) => path);
  const reviewed = { workspace, sides, checks: stored, changes, isTest };
  const { evidence: coverage, unreached } = yield* coverageOf(reviewed);
  const evidence = [
    ...(yield* comparisonsOf(reviewed, "equivalence")),
    ...coverage,
    ...(yield* comparisonsOf(reviewed, "area")),
  ];

  // A file whose changes were all taken back is no longer among them.
  function contentAt(place: Place) {
    const side = place.side === "old" ? sides?.base : sides?.own;
    return changedContentAt(changes, place) ?? side?.sources.files.find(place.path);
  }
  const notes = yield* workspace.draftNotes.of(draft, contentAt);
  const hasMoved = draft.state === "submitted" && draft.submittedVersion !== draft.version;
  const own = [
    warning,
    workspace.drafts.merges.isUndone(draft) &&
      `An undo has since taken its changes, or some of them, out of the saved files.${draft.mergeCommit ? " Its commit stays." : ""}`,
    !draft.hasDiff && "Its changes are no longer kept.",
    hasMoved && "The draft has changed since it was submitted.",
    tests.length > 0 &&
      `It changes testbenches or what they use, and so what a pass means: ${listSome(tests, 8, 200)}.`,
    asserting.size > 0 &&
      `It changes assertions in the design, or what ends a run or prints a verdict there: ${listSome([...asserting], 8, 200)}.`,
    changes.some((file) => affects(file) === "targets") &&
      `It changes ${CONFIG_FILE}, which says what is run and what counts as a pass.`,
  ];
  return {
    changes,
    affects,
    ...checks,
    evidence,
    unreached,
    ...obstacles,
    notes,
    /** Warnings about the commit of a merge in Bondpad, which a pull request has no use for. */
    ofCommit,
    warnings: [...own.filter((each) => typeof each === "string"), ...warnings],
  };
}
