// Git carries changes between a checkout and a project too, unseen by the record. This brings the record up to date.
import { relative } from "node:path";
import { sameFile } from "../../shared/files/files.ts";
import { printable, say } from "../base/terminal.ts";
import type { HttpClient } from "../client/http.ts";
import type { Project } from "../client/projects.ts";
import { commitsInBoth, differingPaths, latestShared, touchedPaths } from "../git/ancestry.ts";
import { checkoutRoot, headCommit, headsAt, HistoryError, readObjectStore } from "../git/checkout.ts";
import { type FileStates, MAX_OVERSIZE_BYTES, UNSURE } from "../git/file-state.ts";
import { readLocalFile } from "../git/local-file.ts";
import { ScratchRepository } from "../git/scratch-repository.ts";
import { type StoredForm, storedFormIn } from "../git/stored-form.ts";
import { stagedIn, statesIn, treeOf } from "../git/trees.ts";
import type { SyncRecord } from "./record.ts";

export interface Pair {
  client: HttpClient;
  root: string;
  project: Project;
  record: SyncRecord;
  /** Set for a push to a draft, which takes no commits. */
  toDraft?: boolean;
}

interface Follow extends Pair {
  git: ScratchRepository;
  head: string;
  /** The folder's path in its checkout, with a slash. Empty for a whole checkout. */
  prefix: string;
  remote: FileStates;
}

export async function followCheckout(pair: Pair, remote: FileStates): Promise<void> {
  const { root, record } = pair;
  const top = checkoutRoot(root);
  const head = top && headCommit(root);
  if (!top || !head) return void (record.position ??= { head: null });
  const last = record.position?.head;
  let git: ScratchRepository | undefined;
  try {
    git = new ScratchRepository(readObjectStore(root));
    await follow({ ...pair, git, head, remote, prefix: top === root ? "" : `${relative(top, root)}/` });
  } catch (error) {
    if (!(error instanceof HistoryError)) throw error;
    record.position = { head };
    if (!record.savedAt || last === head) return;
    say(
      printable(
        `The checkout has moved, and each of the project's changes counts as a conflict: ${error.message}`,
      ),
    );
    for (const path of changedInProject(record, remote)) record.assume(path, UNSURE);
  } finally {
    git?.close();
  }
}

async function follow(state: Follow): Promise<void> {
  const { git, head, prefix, record, remote, root } = state;
  const isOldRecord = !record.position;
  const last = await lastHead(state);
  if (last !== undefined)
    for (const path of inFolder(prefix, await touchedPaths(git, last ?? undefined, head)))
      record.moved.add(path);
  const reached = prefix ? undefined : await takeSharedCommits(state, last ?? undefined);
  record.position = { head, reached };

  // A version that Git brought into the folder has been seen there, whatever became of it since.
  const changed = changedInProject(record, remote);
  const inDoubt = (path: string) => last === undefined || record.moved.has(path);
  const paths = new Set(changed.filter((path) => isOldRecord || inDoubt(path)));
  const committed = await statesAt(state, head, paths);
  const staged = changed.length > 0 ? await statesIn(git, stagedIn(root), new Set(changed)) : undefined;
  let storedForm: StoredForm | undefined;
  for (const path of changed) {
    const theirs = remote.get(path);
    const isCommitted = paths.has(path) && sameFile(committed.get(path), theirs);
    if ((isCommitted && record.moved.has(path)) || (theirs && sameFile(staged?.get(path), theirs))) {
      record.assume(path, theirs);
    } else if (record.savedAt && (inDoubt(path) || isCommitted)) {
      // A file that is as agreed, though its commit has moved on, may have been changed back by hand.
      const found = readLocalFile(root, path, MAX_OVERSIZE_BYTES);
      const file = "problem" in found ? undefined : found;
      const stored = file && (storedForm ??= storedFormIn(root))(path, file);
      const isAgreed = [file, stored].some((form) => sameFile(form, record.files.get(path)));
      if (isAgreed && !sameFile(stored, committed.get(path))) record.assume(path, UNSURE);
    }
  }
}

/** The checkout's commit at the last push or pull: null if it had none, and undefined if that is lost. */
async function lastHead(state: Follow): Promise<string | null | undefined> {
  const { git, head, prefix, record, root } = state;
  if (record.position) {
    const last = record.position.head;
    return last === null || last === head ? last : (await git.commitsOf([last]))[0];
  }
  // A record of the first release names no commit. Of those that fit its time, take the nearest to its files.
  const heads = (await git.commitsOf(headsAt(root, record.savedAt ?? 0))).filter((id) => id !== undefined);
  const paths = new Set<string>();
  for (const id of heads)
    for (const path of inFolder(prefix, await differingPaths(git, heads[0], id))) paths.add(path);
  let best: { id: string; misses: number } | undefined;
  for (const id of heads) {
    const files = await statesAt(state, id, paths);
    const misses = [...paths].filter((path) => !sameFile(files.get(path), record.files.get(path))).length;
    if (!best || misses < best.misses) best = { id, misses };
  }
  return best?.id;
}

/**
 * Both sides have held the files of a commit that they have come to share. Returns the furthest such commit.
 * Going back to an older one, or returning from there, is the folder's own change.
 */
async function takeSharedCommits(state: Follow, last: string | undefined): Promise<string | undefined> {
  const { git, client, project, head, record, remote } = state;
  const recorded = record.position?.reached;
  // Finding that two histories share nothing takes a walk through all of the project's.
  if (!recorded && last === head) return undefined;
  const inBoth = await commitsInBoth(git, client, project);
  if (!inBoth) return recorded;
  const shared = await latestShared(git, head, inBoth);
  if (!shared || shared === recorded) return recorded;
  const [before] = recorded
    ? await git.commitsOf([recorded])
    : [last && (await latestShared(git, last, inBoth))];
  if (before && (await latestShared(git, shared, [before])) === shared) {
    const projectWentBack = (await latestShared(git, before, inBoth)) !== before;
    if (!projectWentBack) return before;
  }

  // No commit will carry the checkout's deletions, so the record must know the files that they removed.
  if (state.toDraft) for (const path of await touchedPaths(git, shared, head)) record.moved.add(path);
  const paths = new Set((await touchedPaths(git, before, shared)).filter((path) => record.moved.has(path)));
  const [old, now] = [await statesAt(state, before, paths), await statesAt(state, shared, paths)];
  const sent = await sentPaths(state, before, shared);
  for (const path of paths) {
    const agreed = record.files.get(path);
    if (sameFile(agreed, now.get(path))) continue;
    // An uncommitted change that the project still holds may be older than the commit, or newer.
    const stillHeld = sameFile(agreed, remote.get(path)) && !sameFile(agreed, old.get(path));
    const mayNotHaveArrived = sent.has(path) && !sameFile(remote.get(path), now.get(path));
    record.assume(path, stillHeld || mayNotHaveArrived ? UNSURE : now.get(path));
  }
  return shared;
}

/**
 * The paths of commits that a push sent and never accounted for, as when it broke off. Such commits pass over
 * a file that has uncommitted changes, so the project may never have held their version of it.
 */
async function sentPaths(
  { git, record }: Follow,
  before: string | undefined,
  shared: string,
): Promise<Set<string>> {
  const noted = record.lastSent();
  const [sent] = noted ? await git.commitsOf([noted]) : [];
  const arrived = sent && (await latestShared(git, shared, [sent]));
  if (!arrived || (before && (await latestShared(git, arrived, [before])) === arrived)) return new Set();
  return new Set(await touchedPaths(git, before, arrived));
}

function changedInProject({ files }: SyncRecord, remote: FileStates): string[] {
  const paths = new Set([...files.keys(), ...remote.keys()]);
  return [...paths].filter((path) => !sameFile(files.get(path), remote.get(path)));
}

const inFolder = (prefix: string, paths: string[]): string[] =>
  paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));

async function statesAt(
  { git, prefix }: Follow,
  commit: string | undefined,
  paths: Set<string>,
): Promise<FileStates> {
  if (paths.size === 0) return new Map();
  const wanted = new Set(paths.values().map((path) => prefix + path));
  const states = await statesIn(git, await treeOf(git, commit), wanted);
  return new Map(states.entries().map(([path, state]) => [path.slice(prefix.length), state]));
}
