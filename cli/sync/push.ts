import { ancestors, isInside } from "../../shared/base/paths.ts";
import { sameFile } from "../../shared/files/files.ts";
import { Progress } from "../base/terminal.ts";
import type { HttpClient } from "../client/http.ts";
import type { Project } from "../client/projects.ts";
import { checkoutRoot } from "../git/checkout.ts";
import { compare, describeConflict, type FileStates } from "../git/file-state.ts";
import { type LocalFile, tooLarge } from "../git/local-file.ts";
import { hasCommits, openDestination } from "./draft.ts";
import { followCheckout } from "./follow-checkout.ts";
import type { SyncOptions } from "./pairing.ts";
import { SyncRecord } from "./record.ts";
import { emptyReport, type SyncReport } from "./report.ts";
import { openSource } from "./source.ts";
import { noteUnsent } from "./unsent.ts";
import { Uploader } from "./uploader.ts";

/** Saves into a project what changed in a folder since the two last agreed: a checkout's commits, then the files. */
export async function pushFolder(
  client: HttpClient,
  root: string,
  project: Project,
  { force = false, history = true, draft }: SyncOptions,
): Promise<SyncReport> {
  const { files: before, draft: destination } = await openDestination(client, project, draft);
  const record = new SyncRecord(root, project, destination);
  const pair = { client, root, project, record, toDraft: destination !== undefined };
  await followCheckout(pair, before);
  const withGit = history && Boolean(checkoutRoot(root));
  const pushed =
    withGit && !destination ? await (await import("./push-history.ts")).pushHistory(pair, before) : undefined;
  const remote = pushed?.remote ?? new Map(before);
  const report: SyncReport = { ...emptyReport(project), draft, history: pushed?.report };
  const conflict = (path: string, reason: string) => void report.conflicts.push({ path, reason });

  const revived = new Set(pushed?.revived);
  const uploader = new Uploader(
    client,
    { ...project, draft },
    {
      saved({ path, file }) {
        if (file) remote.set(path, { mode: file.mode, version: file.version });
        else remote.delete(path);
        if (!revived.delete(path)) record.agree(path, file);
      },
      overtaken: ({ path }) => conflict(path, "changed in the project during this push"),
    },
  );
  const send = (path: string, file?: LocalFile) =>
    uploader.add({ path, file, fileVersion: remote.get(path)?.version ?? null });

  function shouldSend(path: string, file?: LocalFile): boolean {
    const [theirs, agreed] = [remote.get(path), record.files.get(path)];
    const verdict = compare(file, theirs, agreed);
    if (verdict === "equal") record.agree(path, file);
    if (verdict === "conflict" && !force) conflict(path, describeConflict(file, theirs, agreed));
    return verdict === "copy" || (verdict === "conflict" && force);
  }

  async function write(path: string, file: LocalFile, obstacles: string[]): Promise<void> {
    if (obstacles.length > 0) {
      if (!force) return conflict(path, `the project's ${obstacles[0]} is in the way`);
      for (const obstacle of obstacles) await send(obstacle);
      await uploader.finish();
    }
    await send(path, file);
  }

  // Files that the project had deleted are deleted again, and a later pull removes them from the folder.
  for (const path of revived) await send(path);
  await uploader.finish();

  const asGitStores = pushed?.hasCommits ?? (withGit && (await hasCommits(client, project)));
  const { paths, skipped, read } = openSource(root, remote, record, asGitStores);
  report.skipped = skipped;
  const progress = new Progress("Pushing", paths.length);
  try {
    // Deletions go first: they free space, and the path of a file that became a folder.
    for (const path of deletedPaths(record.files, paths, report)) if (shouldSend(path)) await send(path);
    await uploader.finish();

    const obstaclesTo = obstacleFinder(remote);
    for (const path of paths) {
      const file = read(path);
      if ("problem" in file) skipped.push({ path, reason: file.problem });
      else if (shouldSend(path, file)) await write(path, file, obstaclesTo(path));
      progress.advance();
    }
    await uploader.finish();
  } finally {
    progress.end();
    record.save();
  }
  const tooLargePaths = skipped
    .filter(({ path, reason }) => reason === tooLarge(path).problem)
    .map(({ path }) => path);
  if (!destination) await noteUnsent(pair, tooLargePaths, remote);
  report.saved = [...remote].filter(([path, state]) => !sameFile(state, before.get(path))).length;
  report.deleted = [...before.keys()].filter((path) => !remote.has(path)).length;
  const named = new Set([...report.conflicts, ...skipped].map(({ path }) => path));
  const awaitingPull = [...new Set([...remote.keys(), ...record.files.keys()])].filter(
    (path) => !named.has(path) && !sameFile(remote.get(path), record.files.get(path)),
  ).length;
  return awaitingPull > 0 ? { ...report, awaitingPull } : report;
}

/** The recorded paths that are gone from the folder. One that was only skipped is not gone. */
function deletedPaths(recorded: FileStates, paths: string[], { skipped }: SyncReport): string[] {
  const present = new Set(paths);
  const unseen = new Set(skipped.map(({ path }) => path));
  return [...recorded.keys()].filter(
    (path) => !present.has(path) && ![path, ...ancestors(path)].some((part) => unseen.has(part)),
  );
}

/** Finds the project's files that keep a path from being a file: one above it, or all those below it. */
function obstacleFinder(remote: FileStates): (path: string) => string[] {
  const folders = new Set(remote.keys().flatMap(ancestors));
  return (path) =>
    folders.has(path)
      ? [...remote.keys()].filter((other) => isInside(other, path))
      : ancestors(path).filter((folder) => remote.has(folder));
}
