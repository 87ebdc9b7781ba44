// Pushing to a draft, which leaves the project's saved files and its history alone.
import * as z from "zod/mini";
import { isRefusal, ServerError } from "../base/errors.ts";
import type { HttpClient } from "../client/http.ts";
import type { Project } from "../client/projects.ts";
import { listRemoteFiles } from "./remote-files.ts";

const Status = z.object({ head: z.nullable(z.string()) });

/** The files that a push starts from. A draft that does not exist yet will begin as the saved files. */
export async function openDestination(client: HttpClient, project: Project, name: string | undefined) {
  if (name === undefined) {
    if (project.reviewRequired) throw needsDraft(project);
    return { files: await listRemoteFiles(client, project), draft: undefined };
  }
  try {
    return { files: await listRemoteFiles(client, project, name), draft: { name, isNew: false } };
  } catch (error) {
    if (!isRefusal(error, "NOT_FOUND")) throw error;
    return { files: await listRemoteFiles(client, project), draft: { name, isNew: true } };
  }
}

/** For a push that sends no history, and so does not learn this from Git. */
export async function hasCommits(client: HttpClient, { projectId }: Project): Promise<boolean> {
  try {
    return (await client.call("git.status", { projectId }, Status)).head !== null;
  } catch (error) {
    if (!isRefusal(error, "TOOL_NOT_AVAILABLE")) throw error;
    return false;
  }
}

/** The server would refuse too, but only after the upload, and in the words of its tools. */
function needsDraft({ slug }: Project): ServerError {
  const message = `${slug} requires review, so nothing was pushed. Send your changes to a draft with \`bondpad push --draft NAME\`.`;
  return new ServerError({ code: "REVIEW_REQUIRED", message, applied: "no" });
}
