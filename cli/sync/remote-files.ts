import * as z from "zod/mini";
import { FILE_MODES } from "../../shared/files/files.ts";
import { CliError } from "../base/errors.ts";
import type { HttpClient } from "../client/http.ts";
import type { Project } from "../client/projects.ts";
import { pagesOf } from "../client/replies.ts";
import type { FileState } from "../git/file-state.ts";

/** Only Git can put a file that is `oversize` into a project. */
export type RemoteFiles = Map<string, FileState & { oversize?: boolean }>;

const FilePage = z.object({
  generation: z.number(),
  files: z.array(
    z.object({
      path: z.string(),
      version: z.string(),
      mode: z.enum(FILE_MODES),
      oversize: z.optional(z.boolean()),
    }),
  ),
  nextCursor: z.nullable(z.string()),
});

/** The pages need not be of one moment: every write and download is checked against its own file's version. */
export async function listRemoteFiles(
  client: HttpClient,
  { projectId, generation }: Project,
  draft?: string,
): Promise<RemoteFiles> {
  const files: RemoteFiles = new Map();
  for await (const page of pagesOf(
    client,
    "workspace.files.list",
    { projectId, draft, limit: 200 },
    FilePage,
  )) {
    // A reset would otherwise look as if every file had been deleted.
    if (page.generation !== generation) throw new CliError("The project was reset just now. Run this again.");
    for (const { path, ...state } of page.files) files.set(path, state);
  }
  return files;
}
