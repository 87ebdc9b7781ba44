// What the console's pages of drafts need beyond the tools.
import { z } from "zod";
import { CallError, invalidArgument } from "../../shared/base/errors.ts";
import { filePath, positive, text } from "../../shared/base/fields.ts";
import { isoTime } from "../../shared/base/text.ts";
import type { Admission } from "../../shared/call/messages.ts";
import { changedFilesOf } from "../../shared/drafts/review/changed-files.ts";
import { draftCheck } from "../../shared/drafts/review/checks.ts";
import { evidence } from "../../shared/drafts/review/evidence.ts";
import {
  changedContentAt,
  draftNote,
  lineSide,
  MAX_COMMENT_LENGTH,
} from "../../shared/drafts/review/notes.ts";
import { filesToShow, shownFile } from "../../shared/drafts/review/patch.ts";
import { unreached } from "../../shared/drafts/review/reached-lines.ts";
import { draftConflict, reviewOf } from "../../shared/drafts/review/review.ts";
import { type Draft, draftName, draftState } from "../../shared/drafts/store/draft.ts";
import type { WorkspaceContext } from "../../shared/edge/actions/contexts.ts";
import { defineInternalAction } from "../../shared/edge/actions/internal.ts";

type Workspace = WorkspaceContext["workspace"];

const isOwn = ({ author }: Draft, { userId, ownsProject }: Admission) =>
  ownsProject || author.user.id === userId;

/** A reviewer who has returned a draft can still add to what they said. */
const isOpenToComments = (workspace: Workspace, draft: Draft, principal: Admission) =>
  draft.state === "submitted" || isOwn(draft, principal) || workspace.draftNotes.wasReturned(draft);

function hasWaveform({ jobs, artifacts }: Workspace, jobId: string | null | undefined): boolean {
  const job = jobId ? jobs.find(jobId) : undefined;
  return job !== undefined && artifacts.list(job).some(({ name }) => name.endsWith(".vcd"));
}

/** Which draft a page showed, and all of it that a merge takes. */
export const shownDraft = z.object({
  id: z.int(),
  name: z.string(),
  state: draftState,
  title: z.string().nullable(),
  body: z.string().nullable(),
  version: z.string(),
  baseBranch: z.string(),
});

export const showDraft = defineInternalAction({
  name: "drafts.show",
  opensWith: "drafts.review",
  input: { draftId: positive, from: z.int().min(0).default(0), path: z.string().optional() },
  output: z.object({
    draft: shownDraft.extend({
      user: z.string(),
      via: z.string(),
      editors: z.array(z.object({ user: z.string(), via: z.string() })),
      isUndone: z.boolean(),
      createdAt: z.string(),
      mergeCommit: z.string().nullable(),
      requestUrl: z.string().nullable(),
    }),
    isOwn: z.boolean(),
    isOpenToComments: z.boolean(),
    isBehind: z.boolean(),
    otherBranch: z.string().optional(),
    warnings: z.array(z.string()),
    conflicts: z.array(draftConflict),
    notes: z.array(draftNote),
    checks: z.array(
      draftCheck.extend({
        operation: z.string().optional(),
        waveform: z.boolean(),
        beforeWaveform: z.boolean(),
      }),
    ),
    evidence: z.array(evidence),
    unreached: z.array(unreached),
    files: z.array(shownFile),
    totalFiles: z.int(),
    nextFrom: z.int().nullable(),
  }),
  *run({ draftId, ...part }, { workspace, principal }) {
    const [draft] = workspace.drafts.list(undefined, draftId + 1, 1);
    if (draft?.id !== draftId)
      throw new CallError("NOT_FOUND", "This project has no such draft, or no longer keeps it.");
    const { changes, affects, checks, ofCommit, ...review } = yield* reviewOf(workspace, draft);
    const personOf = ({ user, via }: Draft["author"]) => ({ user: user.name || user.email, via });
    const shown = yield* filesToShow(workspace.files, changes, affects, part);
    const paths = new Set(shown.files.map(({ path }) => path));
    return {
      ...review,
      warnings: [...review.warnings, ...ofCommit],
      ...shown,
      unreached: review.unreached.filter(({ path }) => paths.has(path)),
      draft: {
        ...shownDraft.parse(draft),
        ...personOf(draft.author),
        editors: draft.editors.map(personOf),
        isUndone: workspace.drafts.merges.isUndone(draft),
        createdAt: isoTime(draft.createdAt),
        mergeCommit: draft.mergeCommit,
        requestUrl: draft.requestUrl,
      },
      isOwn: isOwn(draft, principal),
      isOpenToComments: isOpenToComments(workspace, draft, principal),
      checks: checks.map((check) => ({
        ...check,
        operation: check.jobId === null ? undefined : workspace.jobs.find(check.jobId)?.operation,
        waveform: hasWaveform(workspace, check.jobId),
        beforeWaveform: hasWaveform(workspace, check.beforeJobId),
      })),
    };
  },
});

export const countWaiting = defineInternalAction({
  name: "drafts.countWaiting",
  opensWith: "drafts.list",
  input: {},
  output: z.object({ count: z.int() }),
  run: (_, { workspace }) => ({ count: workspace.drafts.countSubmitted() }),
});

/** With `returns`, it also hands a submitted draft back to its author. */
export const commentOnDraft = defineInternalAction({
  name: "drafts.comment",
  opensWith: "drafts.submit",
  role: "editor",
  effect: "additive",
  input: {
    draft: draftName,
    text: text(z.string().max(MAX_COMMENT_LENGTH)).default(""),
    returns: z.boolean().default(false),
    on: z.object({ path: filePath, side: lineSide, line: positive }).optional(),
  },
  output: z.object({ state: draftState }),
  *run({ draft: name, text: words, returns, on }, { workspace, principal }) {
    const { drafts, draftNotes } = workspace;
    const draft = drafts.getOpen(name);
    if (returns ? draft.state !== "submitted" : !isOpenToComments(workspace, draft, principal))
      throw new CallError("OPERATION_CONFLICT", `The draft ${name} is not waiting for a review.`);
    if (words.trim() === "")
      throw invalidArgument("text", returns ? "Say what is to be changed." : "Write a comment first.");
    const file = on && changedContentAt(yield* changedFilesOf(workspace, draft), on);
    if (on && !file) throw invalidArgument("text", "The draft no longer changes that file.");
    draftNotes.add(
      draft,
      returns ? "returned" : "comment",
      principal,
      words.trim(),
      on && file && { ...on, ...file },
    );
    if (returns) drafts.reopen(draft);
    return { state: drafts.withId(draft.id).state };
  },
});

export const draftActions = [showDraft, countWaiting, commentOnDraft];
