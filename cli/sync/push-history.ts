// A push's first half, for a checkout. New commits move the project's files, which is no change by the other side.
import { sameFile } from "../../shared/files/files.ts";
import { type Checkout, HistoryError, readCheckout } from "../git/checkout.ts";
import type { FileStates } from "../git/file-state.ts";
import { Remote, type RemoteRefs } from "../git/remote.ts";
import { ScratchRepository } from "../git/scratch-repository.ts";
import { type HistoryReport, sendHistory, type Transfer } from "../git/send-history.ts";
import { statesIn, treeOf } from "../git/trees.ts";
import { setBaselineAside } from "./baseline.ts";
import type { Pair } from "./follow-checkout.ts";
import type { SyncRecord } from "./record.ts";
import { listRemoteFiles, type RemoteFiles } from "./remote-files.ts";

export interface PushedHistory {
  report: HistoryReport;
  /** The project's files afterwards. */
  remote: RemoteFiles;
  /** Files that the project had deleted, and that a commit brought back. */
  revived: string[];
  /** Whether the project has commits, and so holds files as Git stores them. */
  hasCommits: boolean;
}

export async function pushHistory(push: Pair, before: RemoteFiles): Promise<PushedHistory> {
  const report: HistoryReport = { sent: false, commits: 0, tags: 0 };
  const pushed = { report, remote: new Map(before), revived: [], hasCommits: false };
  await reportingErrors(report, () => pushCheckout(push, readCheckout(push.root), pushed));
  return pushed;
}

async function reportingErrors(report: HistoryReport, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof HistoryError)) throw error;
    report.reason ??= error.message;
  }
}

async function pushCheckout({ client, project, record }: Pair, checkout: Checkout, pushed: PushedHistory) {
  const { report, remote: before } = pushed;
  const git = new ScratchRepository(checkout);
  const remote = new Remote(git, client, project.projectId);
  const transfer = { git, remote, client, project, checkout, report };
  report.branch = checkout.branch;
  try {
    let old = await remote.refs();
    pushed.hasCommits = old.head !== undefined;
    if (await setBaselineAside(transfer, old)) old = await remote.refs();
    if (old.head !== checkout.commit) record.noteSending(checkout.commit);
    await reportingErrors(report, () => sendHistory(transfer, old));
    // Asked even after a failure: an earlier batch, or one whose reply was lost, may have moved the branch.
    const now = await remote.refs();
    pushed.hasCommits = now.head !== undefined;
    report.projectBranch = now.branch;
    const moved = now.head !== old.head;
    if (moved) pushed.remote = await listRemoteFiles(client, project);
    if (now.branch === checkout.branch && (moved || now.head === checkout.commit))
      pushed.revived = await agreeOnCommitted(transfer, record, [old, before], [now, pushed.remote]);
  } finally {
    git.close();
  }
}

type Moment = [RemoteRefs, FileStates];

/**
 * Records as agreed the files that the project took from the checkout's own commits. Returns the paths
 * that a commit revived.
 */
async function agreeOnCommitted(
  { git, checkout }: Transfer,
  record: SyncRecord,
  [old, before]: Moment,
  [now, after]: Moment,
): Promise<string[]> {
  // Someone may have committed in the project meanwhile.
  if (!(await git.lines(["rev-list", checkout.commit])).includes(now.head ?? "")) return [];
  if (record.position && now.head !== old.head) record.position.reached = now.head;
  // Without a record, the commit that both have is what they last agreed on.
  const isFirst = record.files.size === 0;
  const paths = new Set(
    [...before.keys(), ...after.keys()].filter(
      (path) => isFirst || !sameFile(before.get(path), after.get(path)),
    ),
  );
  const committed = await statesIn(git, await treeOf(git, now.head), paths);
  const formerly = await treeOf(git, old.branch === now.branch ? old.head : undefined);
  const revived: string[] = [];
  for (const path of paths) {
    const state = after.get(path);
    if (!sameFile(state, committed.get(path)) || (!state && !formerly.has(path))) continue;
    if (!before.has(path) && record.files.has(path)) revived.push(path);
    else record.agree(path, state);
  }
  record.save();
  return revived;
}
