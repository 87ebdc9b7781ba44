import { z } from "zod";
import { accountListing, deviceFields, devicePage } from "../../shared/access/account-list.ts";
import { auditListing } from "../../shared/access/audit-list.ts";
import { projectRole } from "../../shared/access/projects.ts";
import { CallError } from "../../shared/base/errors.ts";
import { listPage, nextCursor, text, uuid } from "../../shared/base/fields.ts";
import { anyContains } from "../../shared/base/text.ts";
import { changed } from "../../shared/call/audit-detail.ts";
import { defineTool } from "../../shared/edge/actions/tool.ts";
import { defineGroup } from "../../shared/edge/http/group.ts";
import { numericId, pageNumber } from "../../shared/providers/api.ts";
import { PROVIDERS_PAGE } from "../../shared/providers/authorization.ts";
import { installUrl, listInstallations, listInstalled } from "../../shared/providers/github.ts";
import { listGitlabProjects } from "../../shared/providers/gitlab.ts";
import { findHost, provider } from "../../shared/providers/hosts.ts";
import { checkInstallation } from "../../shared/providers/remote-access.ts";
import { forMembers, managesProject, readsProject } from "../internal/access.ts";

const person = { userId: z.string(), email: z.string(), name: z.string() };
const member = { ...person, role: projectRole, runtime: z.boolean() };
const byEmail = ({ email }: { email: string }) => email;

export const listMembers = defineTool({
  name: "members.list",
  title: "List a project's members",
  description: "List a project's members, with their roles and runtime authority.",
  ...readsProject,
  input: listPage,
  output: { members: z.array(z.object(member)), nextCursor },
  run({ limit }, { organization, project, cursor }) {
    const found = organization.members.list(project.projectId, cursor.position(z.string()) ?? "", limit + 1);
    const { entries, nextCursor } = cursor.page(found, limit, byEmail);
    return { members: entries, nextCursor };
  },
});

export const listCandidates = defineTool({
  name: "members.candidates",
  title: "Find people to add",
  description:
    "List the organization's active accounts that are not yet in a project. query matches name or email.",
  ...readsProject,
  role: "owner|admin",
  input: { ...listPage, query: text(z.string().max(200)).optional() },
  output: { candidates: z.array(z.object(person)), nextCursor },
  run({ limit, query }, { organization, project, cursor }) {
    const found = organization.members
      .candidates(project.projectId, cursor.position(z.string()) ?? "")
      .filter(({ name, email }) => anyContains([name, email], query));
    const { entries, nextCursor } = cursor.page(found, limit, byEmail);
    return { candidates: entries, nextCursor };
  },
});

export const setMember = defineTool({
  name: "members.set",
  title: "Add or change a member",
  description:
    "Give someone a role in a project, and so access to its source: confirm who and which role with the user. runtime lets an editor run jobs and terminals.",
  ...managesProject,
  needsNoReview: true,
  input: { userId: uuid, role: projectRole, runtime: z.boolean().optional() },
  output: member,
  detail({ userId, role, runtime }, { organization: { members, accounts }, project }) {
    const before = members.find(project.projectId, userId);
    return {
      account: accounts.get(userId).email,
      role,
      ...changed({ role: before?.role ?? null, runtime: before?.runtime ?? false }, { role, runtime }),
    };
  },
  run: ({ userId, role, runtime }, { organization: { members, accounts }, project }) =>
    members.set(project.projectId, accounts.active(userId), role, runtime),
});

export const removeMember = defineTool({
  name: "members.remove",
  title: "Remove a member",
  description: "Take someone out of a project. Its last active owner cannot be removed.",
  ...managesProject,
  needsNoReview: true,
  input: { userId: uuid },
  output: { userId: z.string(), removed: z.boolean() },
  detail: ({ userId }, { organization: { members, accounts }, project }) => ({
    account: accounts.get(userId).email,
    role: { before: members.find(project.projectId, userId)?.role ?? null, after: null },
  }),
  run({ userId }, { organization, project }) {
    organization.members.remove(project.projectId, userId);
    return { userId, removed: true };
  },
});

const iam = defineTool({
  name: "organization.iam",
  title: "List the organization's accounts",
  description: "List every account of the organization, with its role and state.",
  scope: "read",
  ...accountListing,
});

const devices = defineTool({
  name: "organization.devices",
  title: "List my devices",
  description: "List your own console sessions, connections and tokens, newest first.",
  scope: "read",
  ...forMembers,
  effect: "read",
  input: listPage,
  output: deviceFields,
  run: ({ limit }, context) => devicePage(context.principal.userId, limit, context),
});

const audit = defineTool({
  name: "audit.list",
  title: "List the audit log",
  description:
    "List who changed, read or was refused what, newest first. It holds no paths or content. count sums up a minute's reads. tool, user, project and via match parts of names.",
  scope: "read",
  ...auditListing,
});

const page = pageNumber.default(1);
const nextPage = z.int().nullable();

export const listProviders = defineTool({
  name: "providers.list",
  title: "List my Git providers",
  description:
    "List your GitHub and GitLab connections, which you make at connectUrl. A token that someone else made for you is delegated, and has none.",
  ...forMembers,
  scope: "read",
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
  ...forMembers,
  scope: "read",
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
  ...forMembers,
  scope: "read",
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
      : listGitlabProjects(client, args.page));
    return {
      repositories: entries.map((entry) => ({ ...entry, url: `${host.url}/${entry.fullName}` })),
      nextPage,
    };
  },
  run: (_, __, listed) => listed,
});

export default defineGroup("members", [
  listMembers,
  listCandidates,
  setMember,
  removeMember,
  iam,
  devices,
  audit,
  listProviders,
  listProviderInstallations,
  listRepositories,
]);
