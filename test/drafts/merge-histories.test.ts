// Seeded drafts, merged and updated on node:sqlite, against `git merge-tree`. `FUZZ_SCALE` multiplies their number.
import assert from "node:assert/strict";
import { expect, test } from "vitest";
import { openSqlite } from "../../cli/local/sqlite.ts";
import { complete } from "../../shared/base/pacer.ts";
import { nothing } from "../../shared/call/feature.ts";
import { commitDraft } from "../../shared/drafts/merge/commit.ts";
import { checkMerge, mergeDraft } from "../../shared/drafts/merge/merge.ts";
import { updateDraft } from "../../shared/drafts/merge/update.ts";
import { ClosedDrafts } from "../../shared/drafts/store/closed.ts";
import { Drafts } from "../../shared/drafts/store/drafts.ts";
import { Manifest } from "../../shared/files/manifest.ts";
import { PendingChanges, pendingFile } from "../../shared/files/pending-changes.ts";
import { SavedFiles } from "../../shared/files/saved-files.ts";
import { ScratchObjects } from "../../shared/git/merge/scratch.ts";
import { modeOf, objectId } from "../../shared/git/objects/formats.ts";
import { writeTree } from "../../shared/git/objects/trees.ts";
import { commit, stage } from "../../shared/git/staging.ts";
import { StoredRepository } from "../../shared/git/store/repository.ts";
import { WORKSPACE_MIGRATIONS } from "../../shared/objects/workspace/migrations.ts";
import { Blobs } from "../../shared/storage/blobs.ts";
import { Database } from "../../shared/storage/database.ts";
import { workspaceQuota } from "../../shared/storage/quota.ts";
import { comparer } from "../corpus/merges/compare.ts";
import { gitIn, importCommits, mergeByGit } from "../corpus/merges/history.ts";
import { seededHistory } from "../corpus/merges/seeded.ts";
import { MISCOUNTED_PINS } from "../faults/checks/storage.ts";
import { newCheckout } from "../support/git.ts";

const SCALE = Number(process.env.FUZZ_SCALE ?? 1);
const FIRST = Number(process.env.FUZZ_SEED ?? 0);
const principal = { userId: "u", author: { name: "U", email: "u@example.com" }, via: "test" };
const quota = workspaceQuota({}, "http://127.0.0.1", null);

const database = new Database(openSqlite(":memory:"), WORKSPACE_MIGRATIONS);
const [blobs, timers, lock] = [new Blobs(database), { schedule: nothing }, { requireUnlocked: nothing }];
const files = new SavedFiles(database, blobs, new Manifest(database), { keep: nothing }, nothing, lock);
const git = new StoredRepository(database, timers, blobs, files, nothing, lock);
const drafts = new Drafts(database, blobs, git, new ClosedDrafts(database, timers));
const workspace = { files, git, drafts };

/** Takes back all that `work` stores. */
function tried(work) {
  const undo = new Error("undo");
  let result;
  try {
    database.transaction(() => {
      result = work();
      expect(database.all(`SELECT id FROM ${MISCOUNTED_PINS}`)).toEqual([]);
      throw undo;
    });
  } catch (error) {
    if (error.failure?.code === "GIT_CONFLICT") return { conflict: true };
    if (error !== undo) throw error;
  }
  return result;
}

function replace(target, wanted) {
  const pending = new PendingChanges(target);
  for (const { path } of target.scan("")) pending.remove(path);
  for (const [path, { mode = "100644", content }] of wanted)
    pending.set(path, pendingFile(path, Buffer.from(content, "latin1"), modeOf(mode)));
  pending.commit();
}

function treeOf(source) {
  const changes = Array.from(source.scan(""), (file) => {
    const bytes = source.bytes(file);
    const id = file.mode === "submodule" ? Buffer.from(bytes).toString() : objectId("blob", bytes);
    return { path: file.path, after: { id, mode: file.mode } };
  });
  expect(source.usage().fileCount).toBe(changes.length);
  return complete(writeTree(new ScratchObjects(git.objects), undefined, changes));
}

function commitAll() {
  complete(stage(git, [""]));
  if (git.index.staged("").length > 0) complete(commit(git, principal.author, "Change"));
}

/** The base and the saved files are each committed or not, as the seed has it. */
function outcomesOf(seed, { base, ours, theirs }) {
  const [baseCommitted, oursCommitted] = [seed % 4 !== 0, seed % 3 !== 0];
  replace(files, base);
  if (baseCommitted) commitAll();
  const own = drafts.filesToChange("d", principal, quota);
  replace(own, theirs);
  replace(files, ours);
  if (oursCommitted) commitAll();
  const draft = drafts.get("d");
  if (draft.version === draft.baseVersion) return undefined;

  const submitted = git.commits.treeOf(complete(commitDraft(workspace, draft, quota)).commit);
  if (baseCommitted) assert.equal(submitted, treeOf(own), `seed ${seed}`);
  const merged = tried(() => {
    const context = { workspace, principal, quota };
    const checked = complete(checkMerge({ draft: "d", draftVersion: draft.version }, context));
    const result = complete(mergeDraft(checked, context));
    if (oursCommitted && result.changed > 0)
      assert.equal(git.commits.treeOf(result.commit), treeOf(files), `seed ${seed}`);
    expect(git.index.staged("")).toEqual([]);
    return { tree: treeOf(files) };
  });
  const updated = tried(() => {
    const { conflictCount } = complete(updateDraft(workspace, draft, {}, quota));
    expect(treeOf(own.base)).toBe(treeOf(files));
    return { tree: treeOf(own), conflict: conflictCount > 0 };
  });
  return { merged, updated };
}

test("a draft is merged and updated to Git's own result, or conflicts", { timeout: 90_000 * SCALE }, () => {
  const cases = Array.from({ length: 40 * SCALE }, (_, at) => FIRST + at).map((seed) => {
    const commits = seededHistory(seed);
    const filesOf = (side) => commits.find(({ name }) => name === `${seed}/${side}`).files;
    return { seed, sides: { base: filesOf("base"), ours: filesOf("ours"), theirs: filesOf("theirs") } };
  });
  const { folder } = newCheckout();
  const commitsOf = ({ seed, sides }) =>
    Object.entries(sides).map(([side, held]) => ({
      name: `${seed}/${side}`,
      files: held,
      parents: side === "base" ? [] : [`${seed}/base`],
    }));
  importCommits(gitIn(folder), cases.flatMap(commitsOf));
  using merges = comparer(folder);
  const names = cases.flatMap(({ seed }) => [`${seed}/ours`, `${seed}/theirs`]);
  const ids = String(merges.git(["rev-parse", ...names])).split("\n");

  const counts = { same: 0, conflict: 0, extra: 0 };
  for (const [at, { seed, sides }] of cases.entries()) {
    const outcomes = tried(() => outcomesOf(seed, sides));
    if (!outcomes) continue;
    const [ours, theirs] = ids.slice(2 * at);
    // The first leaves the saved files' attributes in the folder, which hold for an update too.
    const byGit = {
      merged: merges.compare(ours, theirs).expected,
      updated: mergeByGit(merges.git, theirs, ours),
    };
    for (const [how, { clean, tree }] of Object.entries(byGit)) {
      const { conflict, tree: actual } = outcomes[how];
      if (!conflict) assert.deepEqual({ seed, how, clean, tree: actual }, { seed, how, clean: true, tree });
      counts[conflict ? (clean ? "extra" : "conflict") : "same"]++;
    }
  }
  expect(Math.min(counts.same, counts.conflict)).toBeGreaterThan(cases.length / 3);
  expect(counts.extra).toBeLessThanOrEqual(cases.length / 25);
});
