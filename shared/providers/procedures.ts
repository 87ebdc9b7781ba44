import { admitAgain } from "../access/admission.ts";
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
