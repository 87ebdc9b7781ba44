import { z } from "zod";
import { filter, forEach, map, type Work } from "../base/pacer.ts";
import { comparePaths } from "../base/paths.ts";
import { PAGE_BUDGET, takeFitting } from "../base/response-budget.ts";
import type { Quota } from "../storage/quota.ts";
import { checkOut, moveTo, obstaclesTo, requireNoMerge, saveFiles, uncommittedChanges } from "./checkout.ts";
import { attributesIn } from "./merge/attributes.ts";
import { basesOf } from "./merge/bases.ts";
import { mergeCommits, type MergeConflict, type MergedCommits } from "./merge/merge-trees.ts";
import { CONFLICT_KINDS } from "./merge/terms.ts";
import type { Author } from "./objects/formats.ts";
import { BRANCHES } from "./objects/names.ts";
import { gitConflict, headOf, type Repository, sameEntry, savedEntry } from "./objects/repository.ts";
import { resolve } from "./objects/revisions.ts";
import { fileIn } from "./objects/trees.ts";
import { commit, updateIndex } from "./staging.ts";
import { withTrailers } from "./trailers.ts";

export const conflictFields = {
  conflicts: z.array(z.string()),
  conflictCount: z.int(),
  reasons: z
    .array(z.object({ kind: z.string(), message: z.string(), paths: z.array(z.string()) }))
    .optional(),
};

export const mergeFields = {
  outcome: z.enum(["up_to_date", "fast_forward", "merged", "conflicts", "aborted"]),
  head: z.string().nullable(),
  ...conflictFields,
};

export function listConflicts(
  conflicts: Pick<MergeConflict, "path" | "kind">[],
  messages: Record<string, string>,
) {
  const kinds = new Map(conflicts.map(({ path, kind }) => [path, kind]));
  // Half the budget, since each path stands in `conflicts` and again in `reasons`.
  const listed = takeFitting([...kinds.keys()].sort(comparePaths), 200, PAGE_BUDGET / 2).taken;
  const reasons = Object.entries(messages)
    .map(([kind, message]) => ({ kind, message, paths: listed.filter((path) => kinds.get(path) === kind) }))
    .filter(({ paths }) => paths.length > 0);
  return { conflicts: listed, conflictCount: conflicts.length, ...(reasons.length > 0 && { reasons }) };
}

function report(
  repository: Repository,
  outcome: z.output<typeof mergeFields.outcome>,
  conflicts: MergeConflict[] = [],
) {
  return { outcome, head: headOf(repository) ?? null, ...listConflicts(conflicts, CONFLICT_KINDS) };
}

interface MergeRequest {
  ref: string;
  fastForwardOnly?: boolean;
  expectedBranch?: string;
}

/** What a merge will do. `merged` is missing if one commit is an ancestor of the other. */
export interface MergePlan {
  head: string | undefined;
  theirs: string;
  /** The version of the saved files, since their `.gitattributes` shaped the merge. */
  manifestVersion: string;
  bases: string[];
  merged?: MergedCommits;
}

/** Makes every check and comparison, and changes nothing. An `earlier` plan that still holds saves the work. */
export function* planMerge(
  repository: Repository,
  request: MergeRequest,
  earlier?: MergePlan,
): Work<MergePlan> {
  const { refs, commits, index, files } = repository;
  const { ref, fastForwardOnly, expectedBranch = refs.branch() } = request;
  if (expectedBranch !== refs.branch()) {
    const message = `The current branch is ${refs.branch()}, not ${expectedBranch}. Switch to it first.`;
    throw gitConflict("other_branch", message);
  }
  requireNoMerge(repository);
  const [head, theirs] = [headOf(repository), resolve(repository, ref)];
  const manifestVersion = files.manifestVersion();
  const holds =
    earlier?.theirs === theirs && earlier.head === head && earlier.manifestVersion === manifestVersion;
  const known = holds ? earlier : undefined;
  const bases = known?.bases ?? (head ? yield* basesOf((id) => commits.node(id), head, theirs) : []);
  const plan = { head, theirs, manifestVersion, bases };
  if (!head || bases.includes(head) || bases.includes(theirs)) return plan;
  if (fastForwardOnly) {
    const message = `${refs.branch()} has commits that ${ref} lacks. Leave fastForwardOnly out to merge them.`;
    throw gitConflict("non_fast_forward", message);
  }
  if (bases.length === 0) {
    const message = `${ref} shares no commit with ${refs.branch()}. Switch to it instead, or merge in a clone.`;
    throw gitConflict("unrelated_histories", message);
  }
  // The merge commit would include staged changes that nobody asked it to.
  const staged = index.staged("");
  if (staged.length > 0) throw uncommittedChanges(staged.map(({ path }) => path));

  const names = { ours: "HEAD", theirs: ref };
  const commitMerge = { ours: head, theirs, bases, names, attributes: attributesIn(repository) };
  return { ...plan, merged: known?.merged ?? (yield* mergeCommits(repository, commitMerge)) };
}

export function* merge(
  repository: Repository,
  ref: string,
  plan: MergePlan,
  author: Author,
  quota: Quota,
  app?: string,
) {
  const { refs, index } = repository;
  const { head, theirs, bases, merged } = plan;
  if (bases.includes(theirs)) return report(repository, "up_to_date");
  if (!merged) {
    yield* moveTo(repository, theirs, quota, head ? "git" : "arriving");
    refs.set(BRANCHES + refs.branch(), theirs);
    return report(repository, "fast_forward");
  }
  const { changes, conflicts } = merged;
  // Git allows uncommitted changes to a conflicting file, and then loses them when the merge is aborted.
  const edited = yield* filter(
    conflicts,
    ({ path, before }) => !sameEntry(savedEntry(repository, path) ?? before, before),
  );
  if (edited.length > 0) throw uncommittedChanges(edited.map(({ path }) => path));
  yield* checkOut(repository, changes, quota, "git");
  yield* forEach(conflicts, ({ path, before, sides }) => {
    index.set(path, before);
    index.markConflict(path, [sides.base, sides.ours, sides.theirs]);
  });
  refs.setMerging(theirs);
  if (conflicts.length > 0) return report(repository, "conflicts", conflicts);
  yield* commit(repository, author, withTrailers(`Merge ${ref} into ${refs.branch()}`, { Via: app }));
  return report(repository, "merged");
}

/** Takes back what the merge and its resolution changed. Other uncommitted changes stay. */
export function* abortMerge(repository: Repository, quota: Quota) {
  const { refs, index, objects, commits } = repository;
  if (!refs.merging()) throw gitConflict("no_merge", "No merge is under way, so there is none to abort.");
  const [conflicts, tree] = [new Set(index.conflicts()), commits.treeOf(headOf(repository))];
  const staged = index.staged("").filter(({ path }) => !conflicts.has(path));
  const wanted = new Map([
    ...staged.map(({ path, before }) => [path, before] as const),
    ...(yield* map(conflicts, (path) => [path, fileIn(objects, tree, path)] as const)),
  ]);
  const inTheWay = [
    ...staged
      .filter(({ path, after }) => !sameEntry(savedEntry(repository, path) ?? after, after))
      .map(({ path }) => path),
    ...[...wanted].flatMap(([path, entry]) => (entry ? obstaclesTo(repository, path, wanted) : [])),
  ];
  if (inTheWay.length > 0) throw uncommittedChanges(inTheWay);
  yield* saveFiles(repository, wanted, quota);
  yield* updateIndex(index, wanted);
  refs.setMerging(undefined);
  return report(repository, "aborted");
}
