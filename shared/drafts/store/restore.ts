import { CallError } from "../../base/errors.ts";
import { takeFitting } from "../../base/response-budget.ts";
import type { InWorkspace } from "../../call/action.ts";
import { sameFile } from "../../files/files.ts";
import { pathConflict, PendingChanges, pendingFile } from "../../files/pending-changes.ts";
import { versionConflict } from "../../files/refusals.ts";
import type { Restore } from "../../git/restore.ts";
import { BASE, chosenFiles, filesToChange, type WithDrafts } from "./chosen-files.ts";

/** Puts a draft's files back as they are in its base, which takes away those that it added, or in a commit. */
export function* restoreInDraft(
  context: InWorkspace<WithDrafts>,
  draft: string,
  { files: asked, from = BASE }: Restore,
) {
  const source = chosenFiles(context.workspace, from === BASE ? { draft, ref: BASE } : { ref: from });
  const files = filesToChange(context, { draft });
  const wanted = new Map(asked.map(({ path }) => [path, source.files.find(path)]));
  for (const { path, fileVersion } of asked) {
    const currentVersion = files.find(path)?.version ?? null;
    if (currentVersion !== fileVersion) throw versionConflict(path, fileVersion, currentVersion);
    if (wanted.get(path) || (source.isBase && currentVersion)) continue;
    const message = `${source.isBase ? "The draft's base" : "That commit"} has no file ${path}.`;
    throw new CallError("FILE_NOT_FOUND", message, { path, nearPaths: [] });
  }

  let changed = 0;
  // Deletions go first, to make way. Each file is saved alone, so that only one is in memory.
  for (const [path, file] of [...wanted].toSorted(
    ([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b)),
  )) {
    yield;
    if (sameFile(file, files.find(path))) continue;
    const pending = new PendingChanges(files);
    const obstacle = file && pending.obstacleTo(path);
    if (obstacle) throw pathConflict(path, `${obstacle} is in the way of ${path}.`);
    pending.set(
      path,
      file && !source.isBase ? pendingFile(path, source.files.bytes(file), file.mode) : (file ?? null),
    );
    pending.requireWithin(context.quota);
    pending.commit();
    changed++;
  }
  const restored = asked.map(({ path }) => ({ path, version: files.find(path)?.version ?? null }));
  return { changed, files: takeFitting(restored).taken, manifestVersion: files.manifestVersion() };
}
