// A draft's changes in Git's terms.
import { map, type Work } from "../../base/pacer.ts";
import { decode } from "../../base/text.ts";
import { type FileEntry, type Files, sameFile } from "../../files/files.ts";
import { isObjectId } from "../../git/objects/names.ts";
import { type Change, gitConflict, type Version } from "../../git/objects/repository.ts";
import type { StoredRepository } from "../../git/store/repository.ts";
import type { Draft } from "../store/draft.ts";
import type { Drafts } from "../store/drafts.ts";

export interface DraftWorkspace {
  files: Files;
  git: StoredRepository;
  drafts: Drafts;
}

/** A stored file, as Git would name it. */
export interface FileVersion extends Version {
  file: FileEntry;
  bytes: () => Uint8Array;
}

export function versionOf({ files, drafts }: DraftWorkspace, file: FileEntry): FileVersion {
  // The saved files read content by its hash, so they can read a draft's too.
  const bytes = () => files.bytes(file);
  const commit = file.mode === "submodule" ? decode(files.bytes(file, 0, 64)).trim() : "";
  const id = isObjectId(commit) ? commit : drafts.gitIdOf(file);
  return { id, mode: file.mode, size: file.byteLength, bytes, file };
}

/** From the draft's base to its files, in path order. A closed draft has them for as long as `hasDiff`. */
export function* draftChanges(workspace: DraftWorkspace, draft: Draft): Work<Change<FileVersion>[]> {
  return yield* map(workspace.drafts.changesOf(draft), ({ path, before, after }) => ({
    path,
    before: before && versionOf(workspace, before),
    after: after && versionOf(workspace, after),
  }));
}

/** From the base of an open draft to the saved files as they are now. */
export function* savedChanges(workspace: DraftWorkspace, draft: Draft): Work<Change<FileVersion>[]> {
  const { files, drafts } = workspace;
  const changes: Change<FileVersion>[] = [];
  for (const { path, file: before } of drafts.filesOf(draft).base.overrides()) {
    const after = files.find(path);
    yield;
    if (sameFile(before, after)) continue;
    changes.push({
      path,
      before: before ? versionOf(workspace, before) : undefined,
      after: after && versionOf(workspace, after),
    });
  }
  return changes;
}

export function requireChanges({ name, version, baseVersion }: Draft): void {
  if (version !== baseVersion) return;
  throw gitConflict("empty_draft", `The draft ${name} changes nothing. Change a file in it, or discard it.`);
}
