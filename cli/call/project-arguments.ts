import * as z from "zod/mini";
import { CliError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { findProjectId, getProject } from "../client/projects.ts";
import { isProjectId } from "../../shared/base/slug.ts";
import type { ToolCaller } from "../client/replies.ts";
import type { InputSchema } from "./arguments.ts";

const Manifest = z.object({ manifestVersion: z.string() });

/** How a gateway of an earlier release, which takes no slug, describes `projectId`. */
const OnlyId = z.object({ format: z.literal("uuid") });

/** Takes `project` for `projectId`. A required one defaults to `fallbackId`. */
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
    const needsId = OnlyId.safeParse(schema.properties.projectId).success && !isProjectId(slugOrId);
    return { ...args, projectId: needsId ? await findProjectId(client(), slugOrId) : slugOrId };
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
