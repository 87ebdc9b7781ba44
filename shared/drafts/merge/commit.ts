// The commit that Git fetches as `drafts/<name>`: a draft's changes, on the commit that it started from.
import { forEach, type Work } from "../../base/pacer.ts";
import { GitDialect } from "../../diff/dialect.ts";
import { requireClonable } from "../../git/clonable.ts";
import { attributesIn } from "../../git/merge/attributes.ts";
import { mergeFile } from "../../git/merge/file.ts";
import { ScratchObjects } from "../../git/merge/scratch.ts";
import { sameKind } from "../../git/merge/terms.ts";
import { contentOf } from "../../git/objects/content.ts";
import { encodeCommit } from "../../git/objects/formats.ts";
import { ignoredIn } from "../../git/objects/ignore.ts";
import { DRAFT_REFS, draftBranch } from "../../git/objects/names.ts";
import {
  type Change,
  type Entry,
  type Repository,
  sameEntry,
  type Version,
} from "../../git/objects/repository.ts";
import { diffTrees, writeTree } from "../../git/objects/trees.ts";
import { branchInTheWay } from "../../git/remote/draft-refs.ts";
import { requireStageable } from "../../git/staging.ts";
import type { Quota } from "../../storage/quota.ts";
import type { Draft } from "../store/draft.ts";
import { type DraftWorkspace, type FileVersion, requireChanges } from "./changes.ts";
import { ignoredNote, messageOf, named, noteOf, obstaclesIn } from "./committing.ts";
import { requireResolved, unresolvedIn } from "./conflicts.ts";
import { bothChanges, reversed, savedTree } from "./three-way.ts";

export interface DraftCommit {
  commit: string;
  /** Where the commit differs from the draft, if it does. Show it to whoever asked. */
  note?: string;
}

/**
 * Brings the ref of an open draft up to its files, and only ever forward. It refuses a draft without changes, or
 * with conflicts that an update left. It stores objects, so it must run in a transaction.
 */
export function* commitDraft(workspace: DraftWorkspace, draft: Draft, quota: Quota): Work<DraftCommit> {
  const { git, drafts } = workspace;
  requireChanges(draft);
  const both = yield* bothChanges(workspace, draft);
  requireResolved(yield* unresolvedIn(workspace, draft, both.draft));

  const scratch = new ScratchObjects(git.objects);
  const start = git.commits.treeOf(draft.baseCommit ?? undefined);
  const base = yield* writeTree(scratch, yield* savedTree(workspace, scratch), reversed(both.saved));
  const uncommitted = new Map(
    (yield* diffTrees(scratch, start, base)).map((change) => [change.path, change]),
  );
  const isIgnored = ignoredIn(drafts.filesOf(draft));
  const ignored = new Set<string>();
  for (const { path, before } of [...uncommitted.values(), ...both.draft]) {
    const committed = uncommitted.has(path) ? uncommitted.get(path)?.before : before;
    if (!committed && (yield* isIgnored(path))) ignored.add(path);
    yield;
  }
  const own = both.draft.filter(({ path }) => !ignored.has(path));
  const { changes, carried } = yield* onCommit(git, start, own, uncommitted);
  const commit = yield* git.limiting(quota, advance(workspace, draft, start, changes));

  const lacking = [...uncommitted.keys()].filter((path) => !ignored.has(path) && !carried.has(path));
  const rival = branchInTheWay(git.refs.all(), draft.name);
  return {
    commit,
    ...noteOf(
      lacking.length > 0 &&
        `The draft began with uncommitted changes to ${named(lacking)}, which its commit lacks.`,
      carried.size > 0 &&
        `Its commit also holds the uncommitted changes to ${named([...carried])} that it builds on.`,
      ignoredNote(both.draft.filter(({ path, after }) => after && ignored.has(path)).map(({ path }) => path)),
      rival &&
        `The branch ${rival} is in the way of ${draftBranch(draft.name)}, so fetch ${DRAFT_REFS}${draft.name}.`,
    ),
  };
}

/** A draft's changes for a commit's tree. `carried` are the uncommitted changes that cannot be kept out of them. */
function* onCommit(
  git: Repository,
  tree: string | undefined,
  own: Change<FileVersion>[],
  uncommitted: Map<string, Change>,
) {
  const objects = new ScratchObjects(git.objects);
  const names = { ours: "", theirs: "" };
  const context = {
    objects,
    attributes: attributesIn(git),
    dialect: new GitDialect("recent"),
    names,
    depth: 0,
  };
  const hasDeletions = uncommitted.values().some(({ after }) => !after);
  const wanted = new Map<string, Version | undefined>(own.map(({ path, after }) => [path, after]));
  const carried = new Set<string>();
  for (const { path, before: base, after: theirs } of own) {
    yield;
    const ours: Entry | undefined = uncommitted.get(path)?.before;
    if (base && ours && theirs && sameKind(ours, theirs)) {
      const { entry, conflict } = yield* mergeFile(context, { path, files: { base, ours, theirs } });
      if (conflict) carried.add(path);
      else if (entry && !sameEntry(entry, theirs)) wanted.set(path, objects.versionOf(entry));
    } else if (uncommitted.has(path)) carried.add(path);

    for (const obstacle of theirs && hasDeletions ? yield* obstaclesIn(git.objects, tree, path) : []) {
      if (!wanted.has(obstacle)) carried.add(obstacle);
      wanted.set(obstacle, undefined);
    }
  }
  return { changes: Array.from(wanted, ([path, after]) => ({ path, before: undefined, after })), carried };
}

function* advance(
  { git, drafts }: DraftWorkspace,
  draft: Draft,
  start: string | undefined,
  changes: Change<Version>[],
): Work<string> {
  const { objects, commits, refs } = git;
  yield* forEach(changes, ({ path, after }) => {
    if (after) requireStageable(path, after);
    if (after && after.mode !== "submodule") objects.write("blob", contentOf(git, after));
  });
  yield* requireClonable(objects, changes, "Rename, change or delete it in the draft.");
  const tree = yield* writeTree(objects, start, changes);

  const tip = refs.get(DRAFT_REFS + draft.name);
  const newBase = draft.baseCommit === draft.tipBase ? null : draft.baseCommit;
  if (tip && !newBase && commits.treeOf(tip) === tree) return tip;
  const parents = [tip, newBase].flatMap((parent) => parent ?? []);
  const id = objects.write("commit", encodeCommit(tree, parents, draft.author.user, messageOf(draft)));
  refs.set(DRAFT_REFS + draft.name, id);
  drafts.setTipBase(draft);
  return id;
}
