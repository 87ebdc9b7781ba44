// A verdict, shown beside its commit at the provider. A later status of the same name replaces it there.
import { z } from "zod";
import { ProviderError } from "./failures.ts";
import type { UserClient } from "./remote-access.ts";

export const commitStatus = z.object({
  state: z.enum(["success", "failure", "error"]),
  name: z.string(),
  description: z.string(),
  url: z.string(),
  branch: z.string().optional(),
});

export async function postCommitStatus(
  { host, client }: UserClient,
  fullName: string,
  commit: string,
  { state, name, description, url, branch }: z.output<typeof commitStatus>,
): Promise<void> {
  const { repository, fields } = {
    github: { repository: `/repos/${fullName}`, fields: { state, context: name } },
    gitlab: {
      repository: `/projects/${encodeURIComponent(fullName)}`,
      // Without `ref`, GitLab picks any branch that has the commit.
      fields: { state: state === "success" ? state : "failed", name, ref: branch },
    },
  }[host.provider];
  await client(`${repository}/statuses/${commit}`, z.object({}), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ ...fields, description, target_url: url }),
  }).catch((error: unknown) => {
    // GitLab takes one status of a commit at a time, and has not stored one that it answers with 409.
    const isBusy =
      host.provider === "gitlab" && error instanceof ProviderError && error.failure.details?.status === 409;
    throw isBusy ? new ProviderError(host.provider, "busy", { status: 409 }) : error;
  });
}
