import { z } from "zod";
import { requireAuthorityOver } from "../../shared/access/accounts.ts";
import { auditListing } from "../../shared/access/audit-list.ts";
import { checkProviderChange } from "../../shared/access/lock-detours.ts";
import { discover, signInCallbackUrl } from "../../shared/access/openid.ts";
import type { SingleSignOnSettings } from "../../shared/access/single-sign-on.ts";
import { label, listPage, nextCursor, slug } from "../../shared/base/fields.ts";
import { changed } from "../../shared/call/audit-detail.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import type { OrganizationContext } from "../../shared/edge/actions/contexts.ts";
import { maxProjects, workspaceQuota } from "../../shared/storage/quota.ts";
import { forAdmins, forMembers } from "../internal/access.ts";
import { stateOfProject } from "../internal/calls.ts";

export const renameOrganization = defineAdminAction({
  path: "organization/update",
  description: "Change the organization's name.",
  ...forAdmins,
  effect: "destructive",
  input: { name: label(100) },
  output: { name: z.string() },
  detail: (args, { organization }) => changed({ name: organization.policy.record().name }, args),
  run({ name }, { organization }) {
    organization.policy.rename(name);
    return { name };
  },
});

export const listAudit = defineAdminAction({
  path: "audit/list",
  description: "List the audit log, newest first.",
  ...auditListing,
});

const usage = { fileCount: z.int(), byteLength: z.int() };

export const getUsage = defineAdminAction({
  path: "usage/get",
  description: "Show the limits, and the storage used by each project that you can see.",
  ...forMembers,
  effect: "read",
  input: listPage,
  output: {
    projectCount: z.int(),
    maxProjects: z.int(),
    quota: z.object(usage),
    projects: z.array(
      z.object({
        projectId: z.string(),
        slug: z.string(),
        name: z.string(),
        ndaProtected: z.boolean(),
        ...usage,
        gitByteLength: z.int(),
        draftByteLength: z.int(),
      }),
    ),
    nextCursor,
  },
  async prepare({ limit }, context) {
    const { organization, connection, cursor } = context;
    const all = organization.projects.list(connection.user, cursor.position(z.string()));
    const page = cursor.page(all, limit, (project) => project.slug);
    const projects = page.entries.map(async ({ projectId, slug, name }) => {
      const state = await stateOfProject(context, projectId);
      return { projectId, slug, name, ndaProtected: state.ndaProtected, ...state.usage };
    });
    return { projects: await Promise.all(projects), nextCursor: page.nextCursor };
  },
  run(_, { organization, env, call }, page) {
    const { fileCount, byteLength } = workspaceQuota(
      env,
      call.origin,
      organization.policy.record().workspaceBytes,
    );
    return {
      projectCount: organization.projects.count(),
      maxProjects: maxProjects(env),
      quota: { fileCount, byteLength },
      ...page,
    };
  },
});

const singleSignOnFields = {
  provider: z
    .object({ name: z.string(), issuer: z.string(), clientId: z.string(), trustEmails: z.boolean() })
    .nullable(),
  /** The address that an administrator registers with the provider. */
  redirectUri: z.string(),
};

const singleSignOn = ({ organization, call }: OrganizationContext) => ({
  provider: organization.singleSignOn.settings() ?? null,
  redirectUri: signInCallbackUrl(call.origin),
});

/** Whoever chooses the provider can sign in as anyone, owners included. */
function requireMayChoose(context: OrganizationContext, next?: SingleSignOnSettings): void {
  requireAuthorityOver(context.connection.user, { role: "owner" });
  const present = context.organization.singleSignOn.settings();
  // A new client secret lets nobody new in, and neither does ending the trust in addresses.
  if (!isSameClient(present, next) || (next?.trustEmails && !present?.trustEmails))
    checkProviderChange(context);
}

type Client = Pick<SingleSignOnSettings, "issuer" | "clientId">;

const isSameClient = (one?: Client, other?: Client) =>
  one?.issuer === other?.issuer && one?.clientId === other?.clientId;

/** Trust that a call leaves out stays with the same provider, and never passes to another. */
function withTrust<Sent extends Client & { trustEmails?: boolean }>(
  sent: Sent,
  { organization }: OrganizationContext,
) {
  const present = organization.singleSignOn.settings();
  const kept = isSameClient(present, sent) && present?.trustEmails === true;
  return { ...sent, trustEmails: sent.trustEmails ?? kept };
}

const providerDetail = ({ organization }: OrganizationContext) =>
  organization.singleSignOn.settings() ?? { name: null, issuer: null, clientId: null, trustEmails: false };

export const getSingleSignOn = defineAdminAction({
  path: "sso/get",
  description: "Show the OpenID Connect provider, and the redirect URI to register with it.",
  ...forAdmins,
  effect: "read",
  input: {},
  output: singleSignOnFields,
  run: (_, context) => singleSignOn(context),
});

export const setSingleSignOn = defineAdminAction({
  path: "sso/set",
  description:
    "Let accounts sign in through an OpenID Connect provider. name is what people type to reach it. trustEmails accepts addresses that it does not mark as verified or unverified. Needs an owner.",
  ...forAdmins,
  effect: "destructive",
  input: {
    name: slug,
    issuer: z.url({ protocol: /^https?$/, error: "must be the provider's HTTPS URL" }).max(500),
    clientId: label(500),
    clientSecret: label(2000),
    trustEmails: z.boolean().optional(),
  },
  output: singleSignOnFields,
  detail: (args, context) => changed(providerDetail(context), withTrust(args, context)),
  async prepare(args, context) {
    requireMayChoose(context, withTrust(args, context));
    await discover(context.env, args.issuer);
    await context.organization.singleSignOn.claim(context.principal.organizationId, args.name);
  },
  run(args, context) {
    const provider = withTrust(args, context);
    requireMayChoose(context, provider);
    context.organization.singleSignOn.set(provider);
    return singleSignOn(context);
  },
});

export const removeSingleSignOn = defineAdminAction({
  path: "sso/remove",
  description:
    "Stop signing in through the provider. Sessions and sign-in links go on working. Needs an owner.",
  ...forAdmins,
  effect: "destructive",
  input: {},
  output: singleSignOnFields,
  detail: (_, context) => providerDetail(context),
  run(_, context) {
    requireMayChoose(context);
    context.organization.singleSignOn.remove();
    return singleSignOn(context);
  },
});

export default [
  renameOrganization,
  getUsage,
  listAudit,
  getSingleSignOn,
  setSingleSignOn,
  removeSingleSignOn,
];
