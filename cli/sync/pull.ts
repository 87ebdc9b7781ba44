import { readdirSync } from "node:fs";
import { sameFile } from "../../shared/files/files.ts";
import { errorCode } from "../base/errors.ts";
import { Progress } from "../base/terminal.ts";
import type { HttpClient } from "../client/http.ts";
import type { Project } from "../client/projects.ts";
import { checkoutRoot } from "../git/checkout.ts";
import { compare, describeConflict } from "../git/file-state.ts";
import { storedFormIn } from "../git/stored-form.ts";
import { inspect, type Occupant, removeFile, writeFile } from "./destination.ts";
import { type Download, downloadFiles } from "./download.ts";
import { followCheckout } from "./follow-checkout.ts";
import { SyncRecord } from "./record.ts";
import { listRemoteFiles } from "./remote-files.ts";
import { emptyReport, SUBMODULE, type SyncReport } from "./report.ts";

/** Brings into a folder what changed in a project since the two last agreed. */
export async function pullFolder(
  client: HttpClient,
  root: string,
  project: Project,
  force = false,
): Promise<SyncReport> {
  const remote = await listRemoteFiles(client, project);
  const record = new SyncRecord(root, project);
  await followCheckout({ client, root, project, record }, remote);
  // Whoever pulls into an emptied folder wants the files back.
  if (readdirSync(root).every((name) => name === ".git")) record.files.clear();
  const report = emptyReport(project);
  const storedForm = checkoutRoot(root) === root ? storedFormIn(root) : undefined;
  const leave = (list: "skipped" | "conflicts" | "failed", path: string, reason: string) =>
    void report[list].push({ path, reason });

  /** What the project's side of a path would replace, or undefined if the path is to be left alone. */
  function replaceable(path: string): Occupant | undefined {
    const [theirs, agreed] = [remote.get(path), record.files.get(path)];
    if (theirs?.mode === "submodule") return leave("skipped", path, SUBMODULE);
    const found = inspect(root, path);
    if (found.kind === "forbidden") return leave("skipped", path, found.reason);
    if (found.kind === "folder" && theirs) return leave("conflicts", path, "a folder is in the way. Move it");
    if (found.kind === "obstacle" && (theirs || found.path === path)) {
      return force ? found : leave("conflicts", path, found.reason);
    }
    const file = found.kind === "file" ? found.file : undefined;
    // A checkout's file may have gone to the project as it is, or as Git stores it.
    const wentAsItIs = sameFile(file, agreed) || sameFile(file, theirs);
    const ours = file && storedForm && !wentAsItIs ? storedForm(path, file) : file;
    const verdict = compare(theirs, ours, agreed);
    if (verdict === "equal") {
      record.agree(path, theirs);
      return undefined;
    }
    if (verdict === "conflict" && !force)
      return leave("conflicts", path, describeConflict(ours, theirs, agreed));
    return found;
  }

  function remove(path: string): void {
    if (!replaceable(path)) return;
    removeFile(root, path);
    record.agree(path, undefined);
    report.deleted++;
  }

  function save({ path, state, content }: Download): void {
    if (!content) return leave("failed", path, "changed in the project during this pull. Pull again");
    // The folder may have changed during the download, by an editor or by this pull's own links.
    const found = replaceable(path);
    if (!found) return;
    if (found.kind === "obstacle" && found.path !== path) removeFile(root, found.path);
    writeFile(root, path, state.mode, content);
    record.agree(path, state);
    record.pulled.add(path);
    report.saved++;
  }

  /** One path that the system refuses must not hold up the others. */
  function tryPath<T>(path: string, change: () => T): T | undefined {
    try {
      return change();
    } catch (error) {
      const code = errorCode(error);
      if (!code) throw error;
      return leave("failed", path, `cannot be written (${code})`);
    }
  }

  // Deletions go first, to free the path of a file that became a folder, or the reverse.
  for (const path of record.files.keys()) if (!remote.has(path)) tryPath(path, () => remove(path));
  const changed = remote.entries().filter(([path, state]) => !sameFile(state, record.files.get(path)));
  const wanted = new Map(changed.filter(([path]) => tryPath(path, () => replaceable(path))));

  const progress = new Progress("Pulling", wanted.size);
  try {
    for await (const download of downloadFiles(client, project.projectId, wanted)) {
      tryPath(download.path, () => save(download));
      progress.advance();
    }
  } finally {
    progress.end();
    record.save();
  }
  return report;
}
