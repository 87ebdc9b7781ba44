// Merges a draft and the saved files in memory, as Git would if each were a commit on the draft's base.
import { forEach, map, type Work } from "../../base/pacer.ts";
import { attributesIn } from "../../git/merge/attributes.ts";
import { mergeCommits } from "../../git/merge/merge-trees.ts";
import { ScratchObjects } from "../../git/merge/scratch.ts";
import type { ConflictKind } from "../../git/merge/terms.ts";
import { Commits } from "../../git/objects/commits.ts";
import { encodeCommit, type Objects } from "../../git/objects/formats.ts";
import { draftBranch } from "../../git/objects/names.ts";
import { type Change, type Entry, headOf, type Version } from "../../git/objects/repository.ts";
import { writeTree } from "../../git/objects/trees.ts";
import type { Draft } from "../store/draft.ts";
import { draftChanges, type DraftWorkspace, type FileVersion, savedChanges, versionOf } from "./changes.ts";

/** What conflict markers call the saved files. */
export const SAVED_NAME = "saved files";

export interface BothChanges {
  saved: Change<FileVersion>[];
  draft: Change<FileVersion>[];
}

export interface Merged {
  /** From the side that was merged into, to the result. */
  changes: Change<Version | FileVersion>[];
  conflicts: { path: string; kind: ConflictKind }[];
}

export function* bothChanges(workspace: DraftWorkspace, draft: Draft): Work<BothChanges> {
  return { saved: yield* savedChanges(workspace, draft), draft: yield* draftChanges(workspace, draft) };
}

/** `into` is Git's "ours": where a conflict cannot have markers, its file is kept. */
export function* mergeBoth(
  workspace: DraftWorkspace,
  { name }: Draft,
  both: BothChanges,
  into: keyof BothChanges,
): Work<Merged> {
  const from = into === "saved" ? "draft" : "saved";
  if (both[into].length === 0 || both[from].length === 0) return { changes: both[from], conflicts: [] };

  const objects = new ScratchObjects(workspace.git.objects);
  const commitOf = (tree: string) => objects.write("commit", encodeCommit(tree, [], { name, email: "" }, ""));
  const saved = yield* savedTree(workspace, objects);
  const base = yield* writeTree(objects, saved, reversed(both.saved));
  const trees = { saved, draft: yield* writeTree(objects, base, both.draft) };
  const names = { saved: SAVED_NAME, draft: draftBranch(name) };
  const { changes, conflicts } = yield* mergeCommits(
    { objects, commits: new Commits(objects) },
    {
      ours: commitOf(trees[into]),
      theirs: commitOf(trees[from]),
      bases: [commitOf(base)],
      names: { ours: names[into], theirs: names[from] },
      attributes: attributesIn(workspace.git),
    },
  );
  // An entry that was taken whole is given back as the file that it stands for.
  const stored = new Map(
    [...both.saved, ...both.draft].flatMap(({ after }) => (after ? [[after.id, after]] : [])),
  );
  const withFile = (entry: Version) => ({ ...stored.get(entry.id), ...entry });
  return {
    changes: changes.map((change) => ({ ...change, after: change.after && withFile(change.after) })),
    conflicts,
  };
}

/** All saved files, also the ignored ones. Only the folders that differ from the current commit's are written. */
export function* savedTree(workspace: DraftWorkspace, objects: Objects): Work<string> {
  const { git, files } = workspace;
  const uncommitted = new Map<string, Entry | undefined>();
  yield* forEach([...git.index.staged(""), ...git.index.unstaged("")], ({ path, after }) => {
    // A submodule's file may hold something that is no hash, and so cannot stand in a tree.
    const submodule = after?.mode === "submodule" && files.find(path);
    uncommitted.set(path, submodule ? versionOf(workspace, submodule) : after);
  });
  const changes = yield* map(uncommitted, ([path, after]) => ({ path, before: undefined, after }));
  return yield* writeTree(objects, git.commits.treeOf(headOf(git)), changes);
}

export const reversed = (changes: Change[]): Change[] =>
  changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
