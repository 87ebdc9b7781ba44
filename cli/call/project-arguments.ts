import * as z from "zod/mini";
import { CliError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { findProjectId, getProject, isProjectId } from "../client/projects.ts";
import type { ToolCaller } from "../client/replies.ts";
import type { InputSchema } from "./arguments.ts";

const Manifest = z.object({ manifestVersion: z.string() });

/** Turns a slug, given as `projectId` or `project`, into the ID. A required one defaults to `fallbackId`. */
export async function withProjectId(
  client: () => ToolCaller,
  given: JsonObject,
  schema: InputSchema,
  fallbackId?: string | null,
): Promise<JsonObject> {
  if (!("projectId" in schema.properties)) return given;
  const { project, ...args } = given;
  const isRequired = schema.required.includes("projectId");
  const slugOrId = args.projectId ?? project ?? (isRequired ? fallbackId : undefined);
  if (typeof slugOrId === "string") {
    return { ...args, projectId: isProjectId(slugOrId) ? slugOrId : await findProjectId(client(), slugOrId) };
  }
  if (isRequired) throw new CliError("This needs a project. Name one with project=SLUG.");
  return args;
}

/** Adds the current generation and manifest version where a gateway of an earlier release requires them. */
export async function withVersions(
  client: ToolCaller,
  given: JsonObject,
  schema: InputSchema,
): Promise<JsonObject> {
  const args = { ...given };
  const lacks = (key: string) => schema.required.includes(key) && args[key] === undefined;
  // A token that is pinned to a project need not name it.
  const projectId = typeof args.projectId === "string" ? args.projectId : undefined;
  if (lacks("generation")) args.generation = (await getProject(client, projectId)).generation;
  if (lacks("manifestVersion")) {
    args.manifestVersion = (
      await client.call("workspace.files.list", { projectId, limit: 1 }, Manifest)
    ).manifestVersion;
  }
  return args;
}
