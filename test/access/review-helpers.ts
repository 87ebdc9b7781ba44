import { expect } from "vitest";
import { post, succeeded } from "../support/gateway.ts";
import { SECRET } from "../support/launch.ts";
import { sessionFrom } from "../support/providers.ts";

export const REFUSED = { code: "REVIEW_REQUIRED", applied: "no", message: expect.stringContaining("draft") };

export const requireReview = async ({ organization, projectId }) =>
  succeeded(await organization.admin("projects/review", { projectId, required: true }));

/** All that required review keeps from a connection. It is read from the tables, and not through a tool. */
export async function guardedState({ sql, organization, projectId }) {
  const query = `
    SELECT json AS settings, branch, merging, generation,
      (SELECT id FROM git_refs WHERE name = 'refs/heads/' || branch) AS head,
      (SELECT json_group_array(json_array(path, sha256, mode)) FROM files JOIN blobs ON blobs.id = blob_id) AS files,
      (SELECT json_group_array(json_array(path, id, mode, head_id, conflicted)) FROM git_index) AS staged
    FROM settings, git, guard`;
  const [[content], { source }] = await Promise.all([
    sql(query),
    organization.owner.call("projects.source.get", { projectId }),
  ]);
  return { ...content, source };
}

/** The owner in the console, by a link that no admin token has had a part in. */
export async function ownerSession({ origin, organizationId }) {
  const link = await post(`${origin}/admin/organizations/sign-in-link`, SECRET, { organizationId });
  return sessionFrom(succeeded(link).signInUrl);
}
