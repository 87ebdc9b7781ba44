// What could give an admin token's holder a person's session, and so take them round a lock or required review.
import { CallError } from "../base/errors.ts";
import { SIGN_IN_AS_A_PERSON } from "../call/project-lock.ts";
import { type Account, isAdmin } from "./accounts.ts";
import { isPerson } from "./connections.ts";
import type { InOrganization } from "./feature.ts";

const onlyAPerson = (cause: string, deed: string) =>
  `While a project ${cause}, neither an admin token nor a session that stems from one can ${deed}. Do it in the console. ${SIGN_IN_AS_A_PERSON}`;

function refuseWhileLocked(
  { organization, connection }: InOrganization,
  deed: string,
  memberId?: string,
): void {
  if (isPerson(connection) || !organization.projects.anyLocked(memberId)) return;
  throw new CallError("NDA_PROJECT_PROTECTED", onlyAPerson("is locked", deed), { reason: "locked" });
}

/** Whoever chooses the provider can sign in as anyone. */
export function checkProviderChange(context: InOrganization): void {
  const deed = "change the identity provider";
  refuseWhileLocked(context, deed);
  if (!isPerson(context.connection) && context.organization.projects.anyRequiresReview())
    throw new CallError("REVIEW_REQUIRED", onlyAPerson("requires review", deed));
}

/** An administrator can join any project. Without a provider, a new one gets in only by the token's own link. */
export function checkNewAccount(context: InOrganization, account: Pick<Account, "role">): void {
  if (isAdmin(account) && context.organization.singleSignOn.settings())
    refuseWhileLocked(context, "create an administrator, who could use single sign-on");
}

/** The account may have a person's session already. */
export function checkNewRole(context: InOrganization, account: Account, role: Account["role"]): void {
  if (isAdmin({ role }) && role !== account.role && account.role !== "owner")
    refuseWhileLocked(context, "promote an account");
}

/** A deactivated account keeps its roles, and single sign-on would let it use them again. */
export function checkActivation(context: InOrganization, account: Account): void {
  if (account.state === "active") return;
  const deed = "activate an administrator or one of its members";
  refuseWhileLocked(context, deed, isAdmin(account) ? undefined : account.userId);
}
