// A download is a series of short calls, so that every piece passes the whole call path just before it is sent.
import { z } from "zod";
import type { ActionAt, ArgumentsOf, WorkspaceContext } from "../action.ts";
import { filePath, uuid } from "../fields.ts";
import { FILE_MODES } from "../files/files.ts";
import { readableFile } from "../files/refusals.ts";
import type { JsonObject } from "../json.ts";
import { KiB } from "../limits.ts";
import { Arguments } from "../validation.ts";

export const PIECE_BYTES = 512 * KiB;

export interface Step<Result> extends ActionAt<"workspace"> {
  result: z.ZodType<Result>;
}

/** A step is authorized and guarded as `workspace.files.read`. */
function defineStep<Input extends z.ZodRawShape, Result extends JsonObject>(step: {
  name: string;
  input: Input;
  result: z.ZodType<Result>;
  run(args: ArgumentsOf<Input>, context: WorkspaceContext): Result;
}): Step<Result> {
  const fields = new Arguments({ projectId: uuid.optional(), ...step.input });
  return {
    ...step,
    home: "workspace",
    role: "viewer",
    effect: "read",
    opensWith: "workspace.files.read",
    arguments: fields,
  };
}

const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array);

/** The guard's record when a download began, which each later step compares. */
const since = z.object({ generation: z.int(), changes: z.int() });
export type Since = z.output<typeof since>;

export const openFile = defineStep({
  name: "download.file",
  input: { path: filePath },
  result: z.object({ path: z.string(), version: z.string(), bytes, since }),
  run({ path }, { workspace: { files, guard } }) {
    const file = readableFile(files, path);
    return { path, version: file.version, bytes: files.bytes(file), since: guard.read() };
  },
});

export const openArchive = defineStep({
  name: "download.archive",
  input: {},
  result: z.object({ snapshotId: z.int(), manifestVersion: z.string(), since }),
  run: (_, { workspace: { files, guard, snapshots } }) => ({
    snapshotId: snapshots.take(),
    manifestVersion: files.manifestVersion(),
    since: guard.read(),
  }),
});

/** About a piece's worth of whole files. None means the end, and frees the snapshot. */
export const nextFiles = defineStep({
  name: "download.archive.next",
  input: { since, snapshotId: z.int(), after: z.string() },
  result: z.object({
    files: z.array(z.object({ path: z.string(), mode: z.enum(FILE_MODES), updatedAt: z.number(), bytes })),
  }),
  run({ snapshotId, after, ...args }, { workspace: { files, guard, snapshots } }) {
    guard.checkUnchanged(args.since);
    const batch = [];
    let size = 0;
    for (const file of snapshots.filesAfter(snapshotId, after, 200)) {
      size += file.byteLength;
      if (size > PIECE_BYTES && batch.length > 0) break;
      batch.push({ ...file, bytes: files.bytes(file) });
    }
    if (batch.length === 0) snapshots.release(snapshotId);
    return { files: batch };
  },
});

export const stillAllowed = defineStep({
  name: "download.continue",
  input: { since },
  result: z.object({}),
  run(args, { workspace }) {
    workspace.guard.checkUnchanged(args.since);
    return {};
  },
});

export const downloadSteps = [openFile, openArchive, nextFiles, stillAllowed];
