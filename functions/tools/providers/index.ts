// The tools of the group `members` that show what a person's GitHub and GitLab connections reach.
import { z } from "zod";
import { CallError } from "../../../shared/base/errors.ts";
import { defineTool } from "../../../shared/edge/actions/tool.ts";
import { numericId, pageNumber } from "../../../shared/providers/api.ts";
import { PROVIDERS_PAGE } from "../../../shared/providers/authorization.ts";
import { installUrl, listInstallations, listInstalled } from "../../../shared/providers/github.ts";
import { listProjects } from "../../../shared/providers/gitlab.ts";
import { findHost, provider } from "../../../shared/providers/hosts.ts";
import { checkInstallation } from "../../../shared/providers/remote-access.ts";

const anyMember = { scope: "read", role: "member", home: "organization" } as const;
const page = pageNumber.default(1);
const nextPage = z.int().nullable();

export const listProviders = defineTool({
  name: "providers.list",
  title: "List my Git providers",
  description:
    "List your GitHub and GitLab connections, which you make at connectUrl. A token that someone else made for you is delegated, and has none.",
  ...anyMember,
  effect: "read",
  input: {},
  output: {
    connections: z.array(
      z.object({
        provider,
        url: z.string(),
        account: z.string(),
        connectedAt: z.string(),
        reconnectRequired: z.boolean(),
      }),
    ),
    delegated: z.boolean(),
    connectUrl: z.string(),
  },
  run(_, { organization: { providerAccounts }, connection: { user, delegated }, env, call }) {
    const connections = (delegated ? [] : provider.options).flatMap((name) => {
      const host = findHost(env, name);
      const account = host && providerAccounts.find(user.userId, host);
      if (!account) return [];
      return {
        provider: name,
        url: host.url,
        account: account.name,
        connectedAt: new Date(account.connectedAt).toISOString(),
        reconnectRequired: account.ended !== null || !providerAccounts.tokensOf(account),
      };
    });
    return { connections, delegated, connectUrl: call.origin + PROVIDERS_PAGE };
  },
});

export const listProviderInstallations = defineTool({
  name: "providers.installations",
  title: "List GitHub installations",
  description:
    "List the GitHub accounts where Bondpad's app is installed and you have access, 30 a page. Repositories are added at installUrl.",
  ...anyMember,
  effect: "external-read",
  input: { page },
  output: {
    installations: z.array(
      z.object({
        installationId: z.string(),
        account: z.string().nullable(),
        repositorySelection: z.enum(["all", "selected"]),
        suspended: z.boolean(),
      }),
    ),
    nextPage,
    installUrl: z.string().nullable(),
  },
  async prepare(args, { organization, connection, env }) {
    const { host, client } = organization.providers.of(connection, "github");
    const { entries, nextPage } = await listInstallations(client, args.page);
    return { installations: entries, nextPage, installUrl: installUrl(env, host) };
  },
  run: (_, __, listed) => listed,
});

const listRepositories = defineTool({
  name: "providers.repositories",
  title: "List my repositories",
  description:
    "List the repositories that your GitHub or GitLab connection reaches, 30 a page. installationId is from providers.installations for GitHub, and null for GitLab.",
  ...anyMember,
  effect: "external-read",
  input: { provider, installationId: numericId.nullable().optional(), page },
  output: {
    repositories: z.array(
      z.object({
        repositoryId: z.string(),
        fullName: z.string(),
        url: z.string(),
        defaultBranch: z.string().nullable(),
      }),
    ),
    nextPage,
  },
  async prepare({ installationId, ...args }, { organization, connection }) {
    checkInstallation(args.provider, installationId);
    if (args.provider === "github" && !installationId) {
      const message = "installationId is required for GitHub. providers.installations gives it.";
      throw new CallError("INVALID_ARGUMENT", message, { argument: "installationId" });
    }
    const { host, client } = organization.providers.of(connection, args.provider);
    const { entries, nextPage } = await (installationId
      ? listInstalled(client, installationId, args.page)
      : listProjects(client, args.page));
    return {
      repositories: entries.map((entry) => ({ ...entry, url: `${host.url}/${entry.fullName}` })),
      nextPage,
    };
  },
  run: (_, __, listed) => listed,
});

export const providerTools = [listProviders, listProviderInstallations, listRepositories];
