// What the Workspace needs from the Organization to fetch from a provider, or push to it.
import type { z } from "zod";
import type { Connection } from "../access/connections.ts";
import { CallError, invalidArgument } from "../base/errors.ts";
import { type Client, numericId, pageNumber, type ProviderRepository } from "./api.ts";
import { apiOf } from "./client.ts";
import { ProviderError } from "./failures.ts";
import { findInstalled } from "./github.ts";
import { type Host, provider, type ProviderName } from "./hosts.ts";
import { basic } from "./http.ts";
import type { ProjectSources } from "./project-sources.ts";

export const remoteFields = {
  provider: provider.optional(),
  repositoryId: numericId.optional(),
  installationId: numericId.nullable().optional(),
  repositoryPage: pageNumber.optional(),
};

export type RemoteRequest = z.output<z.ZodObject<typeof remoteFields>> & { operation: "fetch" | "push" };

export interface RemoteAccess {
  provider: ProviderName;
  fullName: string;
  /** The clone URL. It is built on the configured host, and never taken from a reply. */
  url: string;
  /** The `Authorization` header for Git over HTTP. */
  authorization: string;
  defaultBranch: string | null;
  isSource: boolean;
}

/** One user's connection to a provider. */
export interface UserClient {
  host: Host;
  client: Client;
  accessToken(): Promise<string>;
}

interface RemoteContext {
  organization: {
    sources: ProjectSources;
    providers: { of(connection: Connection, name: ProviderName): UserClient };
  };
  connection: Connection;
  projectId: string;
}

/** Read afresh each time, since an owner may change it while a provider is asked. */
const sourceOf = ({ organization, projectId }: RemoteContext) => organization.sources.get(projectId).source;

export async function remoteAccess(context: RemoteContext, request: RemoteRequest): Promise<RemoteAccess> {
  const name = request.provider ?? sourceOf(context)?.provider;
  if (request.operation === "push" && (!name || name !== sourceOf(context)?.provider)) throw notTheSource();
  if (!name) throw noSource();
  checkInstallation(name, request.installationId);
  const userClient = context.organization.providers.of(context.connection, name);
  const { host } = userClient;
  const { fullName, defaultBranch } = await findRepository(userClient, request, sourceName(context, host));
  const authorization = basic(apiOf(host).gitUser, await userClient.accessToken());
  const isSource = sameName(fullName, sourceName(context, host));
  if (request.operation === "push" && !isSource) throw notTheSource();
  const url = `${host.url}/${fullName}.git`;
  return { provider: name, fullName, url, authorization, defaultBranch, isSource };
}

export function checkInstallation(name: ProviderName, installationId: string | null | undefined): void {
  if (name === "github" || !installationId) return;
  throw invalidArgument("installationId", "GitLab has no installations. Send null as installationId.");
}

async function findRepository(
  userClient: UserClient,
  { repositoryId, installationId, repositoryPage }: RemoteRequest,
  source: string | undefined,
): Promise<ProviderRepository> {
  const { host, client } = userClient;
  if (!installationId) {
    return repositoryId
      ? apiOf(host).repositoryWithId(client, repositoryId)
      : findSourceRepository(userClient, source);
  }
  const id = repositoryId ?? (await findSourceRepository(userClient, source)).repositoryId;
  const installed = await findInstalled(client, installationId, id, repositoryPage);
  if (!installed) throw new ProviderError(host.provider, "not_in_installation");
  return installed;
}

async function findSourceRepository({ host, client }: UserClient, source: string | undefined) {
  if (!source) throw noSource();
  const found = await apiOf(host).repositoryAt(client, source);
  // GitLab may answer for a moved project under its old path.
  if (!sameName(found.fullName, source)) throw new ProviderError(host.provider, "redirected");
  return found;
}

/** The source's full name, if it lies on this host. */
function sourceName(context: RemoteContext, host: Host): string | undefined {
  const source = sourceOf(context);
  if (source?.provider !== host.provider || !source.remoteUrl.startsWith(`${host.url}/`)) return undefined;
  return source.remoteUrl.slice(host.url.length + 1).replace(/(?:\.git)?\/?$/, "");
}

/** Both providers ignore letter case in a repository's path. */
const sameName = (a: string, b: string | undefined) => a.toLowerCase() === b?.toLowerCase();

const noSource = () =>
  invalidArgument(
    "repositoryId",
    "This project has no source there. Give provider and repositoryId from providers.repositories, or have an owner call projects.source.set.",
    { reason: "no_source" },
  );

export const notTheSource = () =>
  new CallError(
    "GIT_CONFLICT",
    "A push goes only to the project's source, and this repository is not that. projects.source.get shows it, and an owner can set it.",
    { reason: "not_the_source" },
  );
