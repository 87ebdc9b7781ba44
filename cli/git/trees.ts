import { sha256 } from "../../shared/base/hash.ts";
import type { FileMode } from "../../shared/files/files.ts";
import { gitOutput } from "./checkout.ts";
import { type FileStates, MAX_OVERSIZE_BYTES, UNSURE } from "./file-state.ts";
import type { ScratchRepository } from "./scratch-repository.ts";

export type Tree = Map<string, { mode: FileMode; id: string; size: number }>;

const MODES: Record<string, FileMode> = { 100755: "executable", 120000: "symlink", 160000: "submodule" };

export async function treeOf(git: ScratchRepository, commit: string | undefined): Promise<Tree> {
  const listing = commit ? (await git.run(["ls-tree", "-rlz", commit])).toString() : "";
  return new Map(
    listing
      .matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]+)\0/g)
      .map(([, mode = "", id = "", size, path = ""]) => [
        path,
        { mode: MODES[mode] ?? "file", id, size: Number(size) || 0 },
      ]),
  );
}

/** What is staged and differs from `HEAD`, under a folder of a checkout. */
export function stagedIn(folder: string): Tree {
  const options = ["--cached", "--relative", "--diff-filter=AMT", "-z"];
  const listing = gitOutput(folder, "diff-index", ...options, "HEAD", "--");
  return new Map(
    (listing ?? "")
      .matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)
      .map(([, mode = "", id = "", path = ""]) => [path, { mode: MODES[mode] ?? "file", id, size: 0 }]),
  );
}

/** These paths of a tree, as a project would save them. What a partial clone lacks, or no project holds, is `UNSURE`. */
export async function statesIn(git: ScratchRepository, tree: Tree, paths: Set<string>): Promise<FileStates> {
  const entries = [...tree].filter(([path]) => paths.has(path));
  const blobs = entries.filter(([, { mode, size }]) => mode !== "submodule" && size <= MAX_OVERSIZE_BYTES);
  const input = [...new Set(blobs.map(([, { id }]) => id))];
  const output =
    input.length > 0
      ? await git.run(["cat-file", "--buffer", "--batch=%(objectsize)"], { input })
      : Buffer.of();
  const versions = new Map<string, string>();
  // Each blob comes after a line with its size, and before a line break.
  let at = 0;
  for (const id of input) {
    const start = output.indexOf("\n", at) + 1;
    const size = Number(output.toString("latin1", at, start));
    at = Number.isNaN(size) ? start : start + size + 1;
    if (at > start) versions.set(id, sha256(output.subarray(start, at - 1)));
  }
  return new Map(
    entries.map(([path, { mode, id }]) => {
      const version = mode === "submodule" ? sha256(id) : versions.get(id);
      return [path, version ? { mode, version } : UNSURE];
    }),
  );
}
