// Sign-in links and console sessions. Both are connections, so they are hashed, listed and revoked like tokens.
import { DAY } from "../base/limits.ts";
import type { NewConnection } from "./connections.ts";
import type { AccessModules } from "./feature.ts";

export const SESSION_LIFE = 14 * DAY;
const LINK_LIFE = DAY;

/** What a link takes over from its maker, and a session from its link. */
type Descent = Pick<NewConnection, "delegated" | "fromAdminToken">;

export function createSignInUrl(
  organization: AccessModules,
  origin: string,
  userId: string,
  createdBy: string,
  { delegated, fromAdminToken }: Descent = {},
): string {
  const link = { kind: "link", name: "Sign-in link", userId, createdBy, delegated, fromAdminToken } as const;
  return `${origin}/console/sign-in/${createExpiring(organization, link, LINK_LIFE).token}`;
}

/** `browser` names the session in its user's list of devices. */
export function startSession(
  organization: AccessModules,
  userId: string,
  browser: string,
  { delegated, fromAdminToken }: Descent = {},
) {
  const session = {
    kind: "session",
    name: browser,
    userId,
    createdBy: userId,
    delegated,
    fromAdminToken,
  } as const;
  return createExpiring(organization, session, SESSION_LIFE);
}

function createExpiring({ connections, policy }: AccessModules, details: NewConnection, life: number) {
  return connections.createToken(policy.record().id, { ...details, expiresAt: Date.now() + life });
}
