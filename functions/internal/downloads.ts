// A download is a series of short calls, so that every piece passes the whole call path just before it is sent.
import { z } from "zod";
import { filePath } from "../../shared/base/fields.ts";
import { KiB } from "../../shared/base/limits.ts";
import { since } from "../../shared/call/guard.ts";
import { chosenFiles, inDraft, inDraftOrRef } from "../../shared/drafts/store/chosen-files.ts";
import { bytes, defineInternalAction } from "../../shared/edge/actions/internal.ts";
import { FILE_MODES } from "../../shared/files/files.ts";
import { readableFile } from "../../shared/files/refusals.ts";
import { nextOfArtifact, openArtifact } from "./artifacts.ts";

export const PIECE_BYTES = 512 * KiB;

const opensWith = "workspace.files.read";

export const openFile = defineInternalAction({
  name: "download.file",
  opensWith,
  input: { path: filePath, ...inDraftOrRef },
  output: z.object({ path: z.string(), version: z.string(), mode: z.enum(FILE_MODES), bytes, since }),
  run({ path, ...choice }, { workspace }) {
    const [{ files }, { guard }] = [chosenFiles(workspace, choice), workspace];
    const file = readableFile(files, path);
    return { path, version: file.version, mode: file.mode, bytes: files.bytes(file), since: guard.read() };
  },
});

export const openArchive = defineInternalAction({
  name: "download.archive",
  opensWith,
  input: inDraft,
  output: z.object({ snapshotId: z.int(), manifestVersion: z.string(), since }),
  *run({ draft }, { workspace }) {
    const [{ files }, { guard, snapshots }] = [chosenFiles(workspace, { draft }), workspace];
    return {
      snapshotId: yield* snapshots.take(draft === undefined ? undefined : files),
      manifestVersion: files.manifestVersion(),
      since: guard.read(),
    };
  },
});

/** Returns the next whole files, about `PIECE_BYTES` of them. At the end it returns none, and frees the snapshot. */
export const nextFiles = defineInternalAction({
  name: "download.archive.next",
  opensWith,
  input: { since, snapshotId: z.int(), after: z.string() },
  output: z.object({
    files: z.array(z.object({ path: z.string(), mode: z.enum(FILE_MODES), updatedAt: z.number(), bytes })),
  }),
  *run({ snapshotId, after, ...args }, { workspace: { files, guard, snapshots } }) {
    guard.checkUnchanged(args.since);
    const batch = [];
    let size = 0;
    for (const file of snapshots.filesAfter(snapshotId, after, 200)) {
      size += file.byteLength;
      if (size > PIECE_BYTES && batch.length > 0) break;
      batch.push({ ...file, bytes: files.bytes(file) });
    }
    if (batch.length === 0) yield* snapshots.release(snapshotId);
    return { files: batch };
  },
});

export const downloadActions = [openFile, openArchive, nextFiles, openArtifact, nextOfArtifact];
