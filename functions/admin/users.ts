import { defineOperation } from "../../shared/admin-operation.ts";
import { label, uuid } from "../../shared/fields.ts";
import { email, organizationRole, requireAuthorityOver } from "../../shared/organization/accounts.ts";

const create = defineOperation({
  path: "users/create",
  description: "Create an account. Only an owner can create another owner.",
  role: "admin",
  effect: "additive",
  home: "organization",
  input: { email, name: label(100), role: organizationRole },
  run(account, { organization, connection }) {
    requireAuthorityOver(connection.user, account);
    return { userId: organization.accounts.create(account) };
  },
});

const signOut = defineOperation({
  path: "users/sign-out",
  description: "Sign a user out everywhere: every token and connection they have stops working.",
  role: "member",
  effect: "destructive",
  home: "organization",
  input: { userId: uuid },
  run({ userId }, { organization: { accounts }, connection }) {
    requireAuthorityOver(connection.user, accounts.active(userId));
    accounts.signOutEverywhere(userId);
    return { userId };
  },
});

export default [create, signOut];
