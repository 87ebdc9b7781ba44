// A folder's side of a push.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { MAX_PATH_BYTES } from "../../shared/base/paths.ts";
import { sameFile } from "../../shared/files/files.ts";
import { maxFileBytes, requiredPath } from "../../shared/files/size-rules.ts";
import { headCommit } from "../git/checkout.ts";
import { MAX_OVERSIZE_BYTES } from "../git/file-state.ts";
import { type LocalFile, readLocalFile, tooLarge, withVersion } from "../git/local-file.ts";
import { leftToGit, storedFormIn } from "../git/stored-form.ts";
import type { SyncRecord } from "./record.ts";
import type { RemoteFiles } from "./remote-files.ts";
import { SUBMODULE } from "./report.ts";
import { scanFolder } from "./scan.ts";

/** With `asGitStores`, a checkout's files are taken as `git add` would take them. */
export function openSource(root: string, remote: RemoteFiles, record: SyncRecord, asGitStores: boolean) {
  const left = asGitStores ? leftToGit(root) : new Map<string, string>();
  const storedForm = asGitStores ? storedFormIn(root) : undefined;
  const submodules = new Map<string, LocalFile>();

  const { paths, skipped } = scanFolder(root, (path, entry) => {
    if (!entry.isDirectory() || remote.get(path)?.mode !== "submodule") return left.get(path);
    const folder = join(root, path);
    const commit = existsSync(join(folder, ".git")) && headCommit(folder);
    if (commit) submodules.set(path, withVersion("submodule", Buffer.from(commit)));
    return SUBMODULE;
  });
  // What a sparse checkout lacks was not deleted.
  for (const [path, reason] of left) if (!existsSync(join(root, path))) skipped.push({ path, reason });

  /** Finds here what the server would refuse, since one refusal fails a whole batch. */
  function read(path: string): LocalFile | { problem: string } {
    const theirs = remote.get(path);
    const found =
      submodules.get(path) ?? readLocalFile(root, path, theirs?.oversize ? MAX_OVERSIZE_BYTES : undefined);
    if ("problem" in found) return found;
    const agreed = record.files.get(path);
    // Until the file is edited or committed, Git's form of it would only take back the project's change.
    if (record.pulled.has(path) && !record.moved.has(path) && sameFile(found, agreed)) return found;
    const file = storedForm?.(path, found) ?? found;
    if (sameFile(file, theirs) || sameFile(file, agreed)) return file;
    if (file.content.length > maxFileBytes(path)) return tooLarge(path);
    if (file.mode === "symlink" && file.content.length > MAX_PATH_BYTES)
      return { problem: `too large: a link's target can have ${MAX_PATH_BYTES} bytes` };
    if (requiredPath(path, file.version) === path) return file;
    return { problem: "invalid path: a file in this folder must be named <its SHA-256>.json" };
  }
  return { paths: [...paths, ...submodules.keys()], skipped, read };
}
