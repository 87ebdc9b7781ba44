// What the edge asks of an Organization for signing in: single sign-on, and the OAuth library's records.
// A Workspace reports its lock here too.
import { CallError } from "../base/errors.ts";
import type { AuditDetail } from "../call/audit-detail.ts";
import type { LockRecord } from "../call/guard.ts";
import type { Call } from "../call/messages.ts";
import type { StoredRecord } from "../storage/records.ts";
import { type AccessModules, addToAudit, auditRefusedSignIn } from "./feature.ts";
import { beginSignIn, finishSignIn, type PendingSignIn } from "./openid.ts";
import { startSession } from "./sign-in.ts";
import { noSingleSignOn } from "./single-sign-on.ts";

/** Both halves of a sign-in through the identity provider run here, where its secret is. */
export function beginSingleSignOn(
  { singleSignOn, env }: AccessModules,
  { name, origin }: { name: string; origin: string },
) {
  if (singleSignOn.settings()?.name !== name) throw noSingleSignOn();
  return beginSignIn(env, singleSignOn.provider(), origin);
}

/** A browser's return from the OpenID Connect provider. */
interface ProviderAnswer extends Pick<Call, "requestId" | "origin"> {
  query: string;
  pending: PendingSignIn;
  browser: string;
}

/** Finishes a single sign-on, and gives the token of the new console session. */
export async function finishSingleSignOn(organization: AccessModules, answer: ProviderAnswer) {
  const { singleSignOn, database, env } = organization;
  const provider = singleSignOn.provider();
  const detail: AuditDetail = { method: "single sign-on" };
  try {
    const identity = await finishSignIn(env, provider, answer, (subject) => singleSignOn.knows(subject));
    if (identity.verifiedEmail) detail.email = identity.verifiedEmail.slice(0, 254);
    return database.transaction(() => {
      const now = singleSignOn.settings();
      if (now?.issuer !== provider.issuer || now.trustEmails !== provider.trustEmails) throw noSingleSignOn();
      organization.restoration.requireNone();
      const userId = singleSignOn.accountOf(identity);
      const { token, tokenId } = startSession(organization, userId, answer.browser);
      addToAudit(
        organization,
        "admin.sessions.start",
        { userId, connectionId: tokenId, via: "console" },
        answer.requestId,
        {},
        detail,
      );
      return token;
    });
  } catch (error) {
    if (error instanceof CallError) auditRefusedSignIn(organization, answer.requestId, error, detail);
    throw error;
  }
}

export function copyLock({ projects }: AccessModules, sent: { projectId: string; lock: LockRecord }) {
  projects.copyLock(sent.projectId, sent.lock);
}

export const getRecord = ({ grants }: AccessModules, key: string) => grants.get(key);

export const recordKeys = ({ records }: AccessModules, prefix: string) => records.keys(prefix);

export function putRecord(
  { database, grants }: AccessModules,
  sent: { record: StoredRecord; expected?: string | null },
) {
  return database.transaction(() => grants.put(sent.record, sent.expected));
}

export function deleteRecord(organization: AccessModules, key: string) {
  return organization.database.transaction(() => {
    const ended = organization.grants.delete(key);
    if (ended)
      addToAudit(organization, "oauth.revoke", {
        userId: ended.user.userId,
        connectionId: ended.id,
        via: ended.name,
      });
  });
}

/** A refresh token that is used after it was replaced has been stolen, so its whole grant is revoked. */
export function revokeIfReplayed(organization: AccessModules, tokenHash: string) {
  const grantKey = organization.grants.issuerOf(tokenHash);
  return grantKey ? deleteRecord(organization, grantKey) : undefined;
}
