// What the forms that make and change an account do.
import { z } from "zod";
import type { Account } from "../../../shared/access/accounts.ts";
import { uuid } from "../../../shared/base/fields.ts";
import { listSome } from "../../../shared/base/text.ts";
import type { Facts } from "../../../shared/call/forms.ts";
import { defineAdminAction } from "../../../shared/edge/actions/admin.ts";
import type { OrganizationContext } from "../../../shared/edge/actions/contexts.ts";
import { activateUser, createUser, deactivateUser, updateUser } from "../../admin/users.ts";
import { forAdmins } from "../../internal/access.ts";
import { getIdentity } from "../../tools/browse.ts";
import { defineForm } from "../ui/define-form.tsx";
import { backWith, withOutcome } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";
import { signInLinkFor } from "./access-forms.tsx";
import { ROLE_LABELS } from "./labels.ts";

const OWNERS_POWER = "An owner manages every account, other owners' too, and chooses how everyone signs in.";
const ONLY_OWNER = "Only owner of";

export const listSoleOwnerships = defineAdminAction({
  path: "users/sole-ownerships",
  description: "Name the projects whose only active owner is this account.",
  ...forAdmins,
  doors: ["console"],
  effect: "read",
  input: { userId: uuid },
  output: { names: z.array(z.string()) },
  run: ({ userId }, { organization }) => ({ names: organization.members.ownedOnlyBy(userId) }),
});

export const accountFacts = ({ name, role, state }: Account, ownedAlone: string[] = []): Facts => ({
  Name: name,
  Role: ROLE_LABELS[role],
  State: state,
  ...(ownedAlone.length > 0 && { [ONLY_OWNER]: listSome(ownedAlone, 20, 2000) }),
});

const current = ({ userId = "" }: Record<string, string>, { organization }: OrganizationContext) =>
  accountFacts(organization.accounts.get(userId));

export const newAccount = defineForm({
  name: "accounts.create",
  action: createUser,
  asks: ({ fields: { role, name } }) =>
    role === "owner"
      ? { title: `Make ${name} an owner?`, consequences: OWNERS_POWER, button: "Make owner" }
      : undefined,
  showOnce: ({ signInUrl }, sent) => ({ title: "Account created", ...signInLinkFor(sent, signInUrl) }),
});

export const changeAccount = defineForm({
  name: "accounts.change",
  action: updateUser,
  current,
  asks: ({ fields: { role, name }, shown }) =>
    role === "owner" && shown.Role !== ROLE_LABELS.owner
      ? {
          title: `Make ${name} an owner?`,
          consequences: `${OWNERS_POWER} The account's sessions, tokens, runners and hooks end now, so it needs a new sign-in link.`,
          button: "Make owner",
        }
      : undefined,
  // Someone who has just given up their own role can no longer see this page.
  done: async (_, { c }) =>
    (await run(c, getIdentity)).organization.role === "member"
      ? "/console"
      : withOutcome(c.req.path, "saved"),
});

export const activate = defineForm({
  name: "accounts.activate",
  action: activateUser,
  undoable: true,
  current,
  done: backWith("activated"),
});

export const deactivate = defineForm({
  name: "accounts.deactivate",
  action: deactivateUser,
  current: ({ userId = "" }, { organization: { accounts, members } }) =>
    accountFacts(accounts.get(userId), members.ownedOnlyBy(userId)),
  asks({ fields: { email }, shown: { [ONLY_OWNER]: projects } }) {
    const orphans =
      typeof projects === "string"
        ? ` It is the last active owner of ${projects}, which will have none until an administrator names one under Members.`
        : "";
    return {
      title: `Deactivate ${email}?`,
      consequences: `Its sessions, tokens, runners and hooks end for good. It keeps its roles.${orphans}`,
      button: "Deactivate",
    };
  },
  done: backWith("deactivated"),
});
