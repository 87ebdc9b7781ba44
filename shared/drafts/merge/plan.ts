// What merging a draft into the saved files would do. Nothing is changed.
import { z } from "zod";
import { CallError } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import { comparePaths } from "../../base/paths.ts";
import type { ConflictKind } from "../../git/merge/terms.ts";
import type { Change, Version } from "../../git/objects/repository.ts";
import type { Draft } from "../store/draft.ts";
import type { LeftConflict } from "../store/left-conflicts.ts";
import type { DraftWorkspace } from "./changes.ts";
import { unresolvedIn } from "./conflicts.ts";
import { bothChanges, mergeBoth } from "./three-way.ts";

export interface DraftMergePlan {
  /** From the saved files to the result. */
  changes: Change<Version>[];
  /** Where the draft and the saved files disagree. `file_folder` is a file on one side and a folder on the other. */
  conflicts: { path: string; kind: ConflictKind | "file_folder" }[];
  /** The conflicts that an update left in the draft itself. */
  unresolved: LeftConflict[];
  /** How many saved files have changed since the draft's base. */
  behind: number;
  /** The current branch, if the draft is for another. It then cannot be merged, and is not compared. */
  otherBranch?: string;
}

const pathConflict = z.object({ reason: z.literal("path_conflict"), paths: z.array(z.string()) });

/** For an open draft. It throws `COMPLEXITY_LIMIT_EXCEEDED` past the limits of a Git merge. */
export function* planDraftMerge(workspace: DraftWorkspace, draft: Draft): Work<DraftMergePlan> {
  const both = yield* bothChanges(workspace, draft);
  const unresolved = yield* unresolvedIn(workspace, draft, both.draft);
  const plan = { changes: [], conflicts: [], unresolved, behind: both.saved.length };
  const branch = workspace.git.refs.branch();
  if (branch !== draft.baseBranch) return { ...plan, otherBranch: branch };
  try {
    const { changes, conflicts } = yield* mergeBoth(workspace, draft, both, "saved");
    const sorted = conflicts.toSorted((a, b) => comparePaths(a.path, b.path));
    return { ...plan, changes, conflicts: sorted.map(({ path, kind }) => ({ path, kind })) };
  } catch (error) {
    const clash = pathConflict.safeParse(error instanceof CallError && error.failure.details);
    if (!clash.success) throw error;
    return { ...plan, conflicts: clash.data.paths.map((path) => ({ path, kind: "file_folder" })) };
  }
}
