// The project that `serve` offers. A refusal here never stops the server: mending its cause needs a running server.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isRefusal, ServerError } from "../base/errors.ts";
import { SAMPLE_DESIGN } from "../base/installation.ts";
import { say } from "../base/terminal.ts";
import { readDataFile, updateDataFile } from "../client/data-file.ts";
import type { HttpClient } from "../client/http.ts";
import { getProject, listProjects } from "../client/projects.ts";
import { checkoutRoot, headCommit } from "../git/checkout.ts";
import { commitBaseline } from "../sync/baseline.ts";
import { chooseProject, type SyncOptions } from "../sync/pairing.ts";
import { pushFolder } from "../sync/push.ts";
import { printReport } from "../sync/report.ts";

const SAMPLE_SLUG = "sample-uart";

/** Pushes a folder, and returns its project's ID. */
export async function offerFolder(
  client: HttpClient,
  root: string,
  options: SyncOptions,
): Promise<string | null> {
  let projectId: string | null = null;
  try {
    const project = await chooseProject(client, root, { project: options.project, create: true });
    projectId = project.projectId;
    const report = await pushFolder(client, root, project, options);
    printReport("push", report);
    const hasHistory = checkoutRoot(root) === root && headCommit(root);
    // A baseline would hide the edits that only the project has.
    const isAsFolder = !report.awaitingPull && report.conflicts.length === 0;
    if (options.history !== false && !hasHistory && isAsFolder) await commitBaseline(client, project);
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    say(`${root} was not pushed in full. ${error.message}`);
  }
  return projectId;
}

/** Makes the sample project once, and returns its ID. It is not made again once deleted, or beside real projects. */
export async function offerSample(client: HttpClient, dataFolder: string): Promise<string | null> {
  const { sampleProjectId } = readDataFile(dataFolder);
  try {
    if (sampleProjectId) return (await getProject(client, sampleProjectId)).projectId;
    const others = (await listProjects(client)).filter(({ slug }) => slug !== SAMPLE_SLUG);
    if (others[0]) return others.length === 1 ? others[0].projectId : null;
    const folder = mkdtempSync(join(tmpdir(), "bondpad-sample-"));
    cpSync(SAMPLE_DESIGN, folder, { recursive: true });
    // npm leaves every .gitignore out of a package.
    writeFileSync(join(folder, ".gitignore"), "build/\n");
    const project = await chooseProject(client, folder, { project: SAMPLE_SLUG, create: true });
    await pushFolder(client, folder, project, { history: false });
    await commitBaseline(client, project);
    rmSync(folder, { recursive: true });
    updateDataFile(dataFolder, { sampleProjectId: project.projectId });
    say(`Made the sample project ${SAMPLE_SLUG}.`);
    return project.projectId;
  } catch (error) {
    if (isRefusal(error, "PROJECT_NOT_FOUND")) return null;
    if (!(error instanceof ServerError)) throw error;
    say(`The sample project is not available. ${error.message}`);
    return sampleProjectId ?? null;
  }
}
