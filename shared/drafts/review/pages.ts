// `drafts.review`: one list of comments, conflicts, checks, files and pieces of the patch, read in pages.
import { z } from "zod";
import { offsetFields } from "../../base/fields.ts";
import { KiB } from "../../base/limits.ts";
import type { Work } from "../../base/pacer.ts";
import { head } from "../../base/text.ts";
import { offsetPage } from "../../call/paging.ts";
import { type Draft, draftState } from "../store/draft.ts";
import { draftCheck, type DraftCheck } from "./checks.ts";
import { evidence as evidenceEntry } from "./evidence.ts";
import { draftNote } from "./notes.ts";
import { PatchWriter, reviewedFile, type ReviewedFile } from "./patch.ts";
import { draftConflict, type DraftConflict, reviewOf, type ReviewWorkspace } from "./review.ts";

/** About 16,000 characters, since a response holds its result twice. */
const PAGE_BUDGET = 32 * KiB;
const PIECE_LENGTH = 2000;

const comment = draftNote.omit({ kind: true, via: true }).extend({ returned: z.literal(true).optional() });

export const reviewFields = {
  draft: z.string(),
  state: draftState,
  title: z.string().nullable(),
  body: z.string().optional(),
  draftVersion: z.string(),
  requestUrl: z.string().optional(),
  warnings: z.array(z.string()).optional(),
  evidence: z.array(evidenceEntry).optional(),
  totals: z.object({ comments: z.int(), conflicts: z.int(), checks: z.int(), files: z.int() }),
  comments: z.array(comment),
  conflicts: z.array(draftConflict),
  checks: z.array(draftCheck),
  files: z.array(reviewedFile),
  patch: z.string(),
  ...offsetFields,
};

interface Entry {
  comment?: z.output<typeof comment>;
  conflict?: DraftConflict;
  check?: DraftCheck;
  file?: ReviewedFile;
  patch?: string;
}

/** Pieces end with a line, unless that is longer than one. */
function* piecesOf(text: string): Iterable<string> {
  for (let start = 0; start < text.length;) {
    const most = head(text.slice(start, start + PIECE_LENGTH + 1), PIECE_LENGTH);
    const piece = most.slice(0, most.lastIndexOf("\n") + 1) || most;
    start += piece.length;
    yield piece;
  }
}

export function* reviewPage(
  workspace: ReviewWorkspace,
  draft: Draft,
  offset: number,
): Work<z.output<z.ZodObject<typeof reviewFields>>> {
  const { changes, affects, checks, conflicts, notes, warnings, ofCommit, evidence } = yield* reviewOf(
    workspace,
    draft,
  );
  const comments = notes
    .filter(({ kind }) => kind === "comment" || kind === "returned")
    .map(({ kind, via: _via, ...note }) => ({
      ...note,
      ...(kind === "returned" && { returned: true as const }),
    }));
  const all: Entry[] = [
    ...comments.map((each) => ({ comment: each })),
    ...conflicts.map((conflict) => ({ conflict })),
    ...checks.map((check) => ({ check })),
  ];
  const [writer, pieces]: [PatchWriter, Entry[]] = [new PatchWriter(workspace.files), []];
  for (const change of changes) {
    const { file, patch } = yield* writer.write(change);
    all.push({ file: { ...file, affects: affects(change) } });
    for (const piece of piecesOf(patch)) pieces.push({ patch: piece });
    yield;
  }

  const { entries, ...position } = offsetPage([...all, ...pieces], offset, Infinity, PAGE_BUDGET);
  return {
    draft: draft.name,
    state: draft.state,
    title: draft.title,
    draftVersion: draft.version,
    ...(draft.requestUrl && { requestUrl: draft.requestUrl }),
    ...(offset === 0 && { body: draft.body || undefined, warnings: [...warnings, ...ofCommit] }),
    ...(offset === 0 && evidence.length > 0 && { evidence }),
    totals: {
      comments: comments.length,
      conflicts: conflicts.length,
      checks: checks.length,
      files: changes.length,
    },
    comments: entries.flatMap((entry) => entry.comment ?? []),
    conflicts: entries.flatMap((entry) => entry.conflict ?? []),
    checks: entries.flatMap((entry) => entry.check ?? []),
    files: entries.flatMap((entry) => entry.file ?? []),
    patch: entries.map((entry) => entry.patch ?? "").join(""),
    ...position,
  };
}
