// What `bondpad test` works on: a folder in place, or a project on a server.
import { realpathSync, statSync } from "node:fs";
import * as z from "zod/mini";
import { CliError, ServerError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { authorize, findServer } from "../client/find-server.ts";
import { HttpClient } from "../client/http.ts";
import { getProject, withKnownSlugs } from "../client/projects.ts";
import { openToolFolders } from "../runner/sandbox/tool-folders.ts";

export interface SubjectOptions {
  project?: string;
  ref?: string;
  draft?: string;
  unsandboxed?: boolean;
  tools?: string[];
  slots?: number;
}

export interface Subject {
  /** Which files these are, to follow "Testing". */
  description: string;
  /** The arguments of `bondpad test` that name the same files again. */
  words: string[];
  isFolder: boolean;
  call(tool: string, args: JsonObject): Promise<unknown>;
  close(): Promise<void>;
}

/** No target's name begins as a path from the root or from here does. */
export const isPath = (word: string): boolean => /^(?:\/|\.\.?(?:\/|$))/.test(word);

/** A server is used only when it is named. One that merely runs on this machine may hold a stale copy. */
export function openSubject(folder: string | undefined, options: SubjectOptions): Promise<Subject> {
  if (folder !== undefined && options.project !== undefined)
    throw new CliError("Give a folder or --project, and not both: they are different copies of the files.");
  const onServer = folder === undefined && (options.project !== undefined || process.env.BONDPAD_URL);
  return onServer ? openProject(options) : openFolder(folder ?? ".", options);
}

const refWords = (ref: string | undefined) => (ref === undefined ? [] : ["--ref", ref]);

async function openFolder(folder: string, options: SubjectOptions): Promise<Subject> {
  if (options.draft !== undefined)
    throw new CliError("A folder has no drafts. Name the draft's project with --project.");
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new CliError(`${folder} is not a folder. Give the top folder of your repository.`);
  const root = realpathSync.native(folder);
  const { LocalService } = await import("../local/service.ts");
  const toolFolders = options.tools && openToolFolders(options.tools);
  const service = new LocalService(root, { ...options, toolFolders, allow: ["execute"] });
  const { ref, unsandboxed, tools = [] } = options;
  return {
    description:
      ref === undefined
        ? `the folder ${root}, as it is on disk, less what Git ignores`
        : `${ref} of the checkout ${root}`,
    words: [
      folder,
      ...refWords(ref),
      ...(unsandboxed ? ["--unsandboxed"] : []),
      ...tools.flatMap((each) => ["--tools", each]),
    ],
    isFolder: true,
    async call(tool, args) {
      const outcome = await service.call(tool, args);
      if (outcome.error) throw new ServerError(outcome.error);
      return outcome.value;
    },
    close: () => service.close(),
  };
}

async function openProject({ project, ref, draft, ...rest }: SubjectOptions): Promise<Subject> {
  const forFolder = (["unsandboxed", "tools", "slots"] as const).find((name) => rest[name] !== undefined);
  if (forFolder)
    throw new CliError(`--${forFolder} is for testing a folder. For a server, give it to the runner.`);
  const server = findServer();
  const name = project ?? server.local?.projectId;
  if (!name)
    throw new CliError(
      "BONDPAD_URL names a server. Name its project with --project, or test this folder with `bondpad test .`",
    );
  const client = new HttpClient(authorize(server, "token"));
  const { projectId, generation, slug } = await getProject(client, name).catch(async (error: unknown) => {
    throw await withKnownSlugs(error, client, name);
  });
  const files =
    draft === undefined ? (ref ?? "the saved files") : `${ref ? `the ${ref} of ` : ""}the draft ${draft}`;
  return {
    description: `${files} of the project ${slug} on ${server.url}, and no folder of yours`,
    words: ["--project", slug, ...refWords(ref), ...(draft === undefined ? [] : ["--draft", draft])],
    isFolder: false,
    call: (tool, args) => client.call(tool, { projectId, generation, ...args }, z.unknown()),
    close: async () => {},
  };
}
