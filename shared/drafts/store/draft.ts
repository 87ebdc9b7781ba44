import { z } from "zod";
import type { Admission } from "../../call/messages.ts";
import { changeAuthor } from "../../changes/author.ts";

export const draftName = z
  .string()
  .max(64)
  .regex(/^[a-z0-9-]+$/, "must be made of a-z, 0-9 and -");

export const draftState = z.enum(["open", "submitted", "merged", "discarded"]);
export type DraftState = z.output<typeof draftState>;

/** The draft that a job or a test run ran in. The ID outlasts the name. */
export const ranIn = z.object({ id: z.int(), name: z.string(), isBase: z.boolean() });
export type RanIn = z.output<typeof ranIn>;

export const draftAuthor = changeAuthor.pick({ user: true, via: true });
type DraftAuthor = z.output<typeof draftAuthor>;

export const draftAuthorOf = ({ userId, author, via }: Admission): DraftAuthor => ({
  user: { id: userId, ...author },
  via,
});

export type Draft = {
  id: number;
  name: string;
  state: DraftState;
  author: DraftAuthor;
  /** Who else has changed its files, and the author through another app. */
  editors: DraftAuthor[];
  title: string | null;
  body: string | null;
  /** Its pull or merge request, once it is published. */
  requestUrl: string | null;
  /** The number of its starting point. The fields after it say what the saved files were then. */
  base: number;
  baseVersion: string;
  baseFileCount: number;
  baseByteLength: number;
  baseBranch: string;
  baseCommit: string | null;
  /** Its `draftVersion`, which is also the `manifestVersion` of its files. */
  version: string;
  fileCount: number;
  byteLength: number;
  submittedVersion: string | null;
  /** The base commit that its Git ref was last built on. */
  tipBase: string | null;
  mergeCommit: string | null;
  /** False once a closed draft's changes are no longer kept. */
  hasDiff: boolean;
  createdAt: number;
  updatedAt: number;
  closedAt: number | null;
};

export type DraftRow = Omit<Draft, "author" | "editors" | "hasDiff"> & {
  author: string;
  editors: string;
  hasDiff: number;
};

export const DRAFT_ROWS = `
  SELECT id, name, state, author, editors, title, body, request_url AS requestUrl,
         base, base_version AS baseVersion, base_file_count AS baseFileCount,
         base_byte_length AS baseByteLength, base_branch AS baseBranch, base_commit AS baseCommit, version,
         file_count AS fileCount, byte_length AS byteLength, created_at AS createdAt, updated_at AS updatedAt,
         submitted_version AS submittedVersion, tip_base AS tipBase, merge_commit AS mergeCommit, has_diff AS hasDiff,
         closed_at AS closedAt FROM drafts`;

export const toDraft = (row: DraftRow): Draft => ({
  ...row,
  hasDiff: row.hasDiff === 1,
  author: draftAuthor.parse(JSON.parse(row.author)),
  editors: draftAuthor.array().parse(JSON.parse(row.editors)),
});
