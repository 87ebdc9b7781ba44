import { requiredPath } from "../../shared/files/size-rules.ts";
import { ancestors, isInside, MAX_PATH_BYTES } from "../../shared/paths.ts";
import type { HttpClient } from "../client/http.ts";
import type { Project } from "../client/projects.ts";
import { Progress } from "../terminal.ts";
import { compare, describeConflict, type FileStates } from "./file-state.ts";
import { type LocalFile, readLocalFile } from "./local-file.ts";
import { SyncRecord } from "./record.ts";
import { listRemoteFiles } from "./remote-files.ts";
import { emptyReport, type SyncReport } from "./report.ts";
import { scanFolder } from "./scan.ts";
import { Uploader } from "./uploader.ts";

/** Saves into a project what changed in a folder since the two last agreed. */
export async function pushFolder(
  client: HttpClient,
  root: string,
  project: Project,
  force = false,
): Promise<SyncReport> {
  const remote = await listRemoteFiles(client, project);
  const record = new SyncRecord(root, project);
  const { paths, skipped } = scanFolder(root);
  const report = { ...emptyReport(project), skipped };
  const conflict = (path: string, reason: string) => void report.conflicts.push({ path, reason });

  const uploader = new Uploader(client, project, {
    saved({ path, file }) {
      record.agree(path, file);
      if (!file) remote.delete(path);
      report[file ? "saved" : "deleted"]++;
    },
    overtaken: ({ path }) => conflict(path, "changed in the project during this push"),
  });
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

  const progress = new Progress("Pushing", paths.length);
  try {
    // Deletions go first: they free space, and the path of a file that became a folder.
    for (const path of deletedPaths(record.files, paths, report)) if (shouldSend(path)) await send(path);
    await uploader.finish();

    const obstaclesTo = obstacleFinder(remote);
    for (const path of paths) {
      const file = readStorableFile(root, path);
      if ("problem" in file) skipped.push({ path, reason: file.problem });
      else if (shouldSend(path, file)) await write(path, file, obstaclesTo(path));
      progress.advance();
    }
    await uploader.finish();
  } finally {
    progress.end();
    record.save();
  }
  return report;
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

/** Finds here what the server would refuse, since one refusal fails a whole batch. */
function readStorableFile(root: string, path: string): LocalFile | { problem: string } {
  const file = readLocalFile(root, path);
  if ("problem" in file) return file;
  if (file.mode === "symlink" && file.content.length > MAX_PATH_BYTES) {
    return { problem: `too large: a link's target can have ${MAX_PATH_BYTES} bytes` };
  }
  if (requiredPath(path, file.version) === path) return file;
  return { problem: "invalid path: a file in this folder must be named <its SHA-256>.json" };
}
