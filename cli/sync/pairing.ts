// Which folder and which project a push or pull is between.
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { slugFrom } from "../../shared/base/slug.ts";
import { CliError } from "../base/errors.ts";
import { PRIVATE_MARKER } from "../base/storage.ts";
import type { OutputOptions } from "../base/terminal.ts";
import { createProject, getProject, listProjects, noSuchProject, type Project } from "../client/projects.ts";
import { isProjectId } from "../../shared/base/slug.ts";
import type { ToolCaller } from "../client/replies.ts";
import { syncedProjectIds } from "./record.ts";

export interface SyncOptions extends OutputOptions {
  project?: string;
  force?: boolean;
  history?: boolean;
  draft?: string;
}

/** A folder's real path, which is the same however the user spells it. */
export function resolveFolder(dir: string): string {
  if (!existsSync(dir)) throw new CliError(`There is no folder ${dir}. Check the path.`);
  if (!statSync(dir).isDirectory()) throw new CliError(`${dir} is a file. Name the folder that holds it.`);
  if (existsSync(join(dir, PRIVATE_MARKER))) {
    throw new CliError(`${dir} holds Bondpad's own data and tokens. Name a design's folder.`);
  }
  return realpathSync(dir);
}

/** The project asked for, else the one that the folder was last synced with, else the one of its name. */
export async function chooseProject(
  client: ToolCaller,
  root: string,
  { project: wanted, create }: { project?: string; create: boolean },
): Promise<Project> {
  if (wanted && isProjectId(wanted)) return getProject(client, wanted);
  const projects = await listProjects(client);
  const slug = wanted ?? slugFrom(basename(root));
  const isActive = (id: string) =>
    projects.some(({ projectId, state }) => projectId === id && state === "active");
  const lastSynced = wanted === undefined ? syncedProjectIds(root).find(isActive) : undefined;
  const projectId = lastSynced ?? projects.find((project) => project.slug === slug)?.projectId;
  if (projectId) return getProject(client, projectId);
  if (create) return createProject(client, slug);
  throw noSuchProject(slug, projects);
}
