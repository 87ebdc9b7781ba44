import { admitAgain } from "../access/admission.ts";
import { CallError } from "../base/errors.ts";
import type { Admission } from "../call/messages.ts";
import type { ProviderModules } from "./feature.ts";
import { remoteAccess, type RemoteRequest } from "./remote-access.ts";

/** Checks that the caller's own provider connection reaches a repository, and gives what Git needs for it. */
export function accessToRemote(
  organization: ProviderModules,
  sent: { principal: Admission; request: RemoteRequest },
) {
  const { connectionId, projectId } = sent.principal;
  const connection = admitAgain(organization, connectionId, "git.transfer", projectId);
  return remoteAccess({ organization, connection, projectId }, sent.request);
}

/** The same for the project's source, with the token that the provider's API needs. */
export async function accessToPublish(organization: ProviderModules, { connectionId, projectId }: Admission) {
  const connection = admitAgain(organization, connectionId, "drafts.publish", projectId);
  if (!organization.sources.get(projectId).source) {
    const message = "This project has no source to publish to. Have an owner call projects.source.set.";
    throw new CallError("GIT_CONFLICT", message, { reason: "no_source" });
  }
  const access = await remoteAccess({ organization, connection, projectId }, { operation: "push" });
  return {
    ...access,
    accessToken: await organization.providers.of(connection, access.provider).accessToken(),
  };
}
