import { z } from "zod";
import { accountListing } from "../../shared/access/account-list.ts";
import { account, email, organizationRole, requireAuthorityOver } from "../../shared/access/accounts.ts";
import { stemsFromAdminToken } from "../../shared/access/connections.ts";
import { checkActivation, checkNewAccount, checkNewRole } from "../../shared/access/lock-detours.ts";
import { createSignInUrl } from "../../shared/access/sign-in.ts";
import { label, uuid } from "../../shared/base/fields.ts";
import { changed } from "../../shared/call/audit-detail.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import { forAdmins, forMembers } from "../internal/access.ts";

export const listUsers = defineAdminAction({
  path: "users/list",
  description: "List the organization's accounts.",
  ...accountListing,
});

export const getUser = defineAdminAction({
  path: "users/get",
  description: "Show one account.",
  ...forAdmins,
  effect: "read",
  input: { userId: uuid },
  output: account.shape,
  run: ({ userId }, { organization }) => organization.accounts.get(userId),
});

export const createUser = defineAdminAction({
  path: "users/create",
  description:
    "Create an account, with a sign-in link that works once, for a day. Only an owner can create another owner.",
  ...forAdmins,
  effect: "additive",
  input: { email, name: label(100), role: organizationRole },
  output: { userId: z.string(), signInUrl: z.string() },
  detail: ({ email: address, role }) => ({ account: address, role }),
  run(details, context) {
    const { organization, connection, call } = context;
    requireAuthorityOver(connection.user, details);
    checkNewAccount(context, details);
    const userId = organization.accounts.create(details);
    const descent = { fromAdminToken: stemsFromAdminToken(connection) };
    return {
      userId,
      signInUrl: createSignInUrl(organization, call.origin, userId, connection.user.userId, descent),
    };
  },
});

export const updateUser = defineAdminAction({
  path: "users/update",
  description: "Change an account's name or its role in the organization.",
  ...forAdmins,
  effect: "destructive",
  input: { userId: uuid, name: label(100).optional(), role: organizationRole.optional() },
  output: account.shape,
  detail(args, { organization: { accounts } }) {
    const { email: address, name, role } = accounts.get(args.userId);
    return { account: address, ...changed({ name, role }, args) };
  },
  run({ userId, name, role }, context) {
    const {
      organization: { accounts },
      connection,
    } = context;
    const before = accounts.get(userId);
    requireAuthorityOver(connection.user, before);
    if (role) requireAuthorityOver(connection.user, { role });
    if (role) checkNewRole(context, before, role);
    // An administrator may hold a token or link of theirs, which must not become an owner's.
    if (role === "owner" && before.role !== "owner") accounts.signOutEverywhere(userId);
    return accounts.update({ ...before, name: name ?? before.name, role: role ?? before.role });
  },
});

const stateChange = (path: string, state: "active" | "deactivated", description: string) =>
  defineAdminAction({
    path,
    description,
    ...forAdmins,
    effect: "destructive",
    input: { userId: uuid },
    output: account.shape,
    detail({ userId }, { organization: { accounts } }) {
      const before = accounts.get(userId);
      return { account: before.email, ...changed({ state: before.state }, { state }) };
    },
    run({ userId }, context) {
      const { accounts } = context.organization;
      const before = accounts.get(userId);
      requireAuthorityOver(context.connection.user, before);
      if (state === "active") checkActivation(context, before);
      // The account's sessions and tokens must not work again if it is activated later.
      if (state === "deactivated") accounts.signOutEverywhere(userId);
      return accounts.update({ ...before, state });
    },
  });

export const deactivateUser = stateChange(
  "users/deactivate",
  "deactivated",
  "End an account's access. Its roles are kept.",
);
export const activateUser = stateChange(
  "users/activate",
  "active",
  "Let a deactivated account sign in and connect again.",
);

export const signInLink = defineAdminAction({
  path: "users/sign-in-link",
  description: "Make a console sign-in link for yourself or another user. It works once, for a day.",
  ...forMembers,
  effect: "additive",
  input: { userId: uuid.optional() },
  output: { userId: z.string(), signInUrl: z.string() },
  detail: ({ userId }, { organization, principal }) => ({
    account: organization.accounts.get(userId ?? principal.userId).email,
  }),
  run(args, { organization, connection, call }) {
    const { user, delegated } = connection;
    const { userId } = args.userId === undefined ? user : organization.accounts.active(args.userId);
    requireAuthorityOver(user, organization.accounts.get(userId));
    // An administrator's link is how a person signs in, but a link for oneself must not turn a delegated token into a full session.
    const descent = {
      delegated: delegated && userId === user.userId,
      fromAdminToken: stemsFromAdminToken(connection),
    };
    return { userId, signInUrl: createSignInUrl(organization, call.origin, userId, user.userId, descent) };
  },
});

export const signOutUser = defineAdminAction({
  path: "users/sign-out",
  description: "Sign a user out everywhere: every session, token and connection they have stops working.",
  ...forMembers,
  effect: "destructive",
  input: { userId: uuid },
  output: { userId: z.string() },
  detail: ({ userId }, { organization }) => ({ account: organization.accounts.get(userId).email }),
  run({ userId }, { organization: { accounts }, connection }) {
    requireAuthorityOver(connection.user, accounts.active(userId));
    accounts.signOutEverywhere(userId);
    return { userId };
  },
});

export default [
  listUsers,
  getUser,
  createUser,
  updateUser,
  deactivateUser,
  activateUser,
  signInLink,
  signOutUser,
];
