// Sign-in links and console sessions. Both are connections, so they are hashed, listed and revoked like tokens.
import { DAY } from "../base/limits.ts";
import type { AccessModules } from "./feature.ts";

export const SESSION_LIFE = 14 * DAY;
const LINK_LIFE = DAY;

export function createSignInUrl(
  { connections, policy }: AccessModules,
  origin: string,
  userId: string,
  createdBy: string,
  delegated = false,
): string {
  const link = {
    kind: "link",
    name: "Sign-in link",
    userId,
    createdBy,
    delegated,
    expiresAt: Date.now() + LINK_LIFE,
  } as const;
  return `${origin}/console/sign-in/${connections.createToken(policy.record().id, link).token}`;
}

/** `browser` names the session in its user's list of devices. */
export function startSession(
  { connections, policy }: AccessModules,
  userId: string,
  browser: string,
  delegated = false,
) {
  const session = {
    kind: "session",
    name: browser,
    userId,
    createdBy: userId,
    delegated,
    expiresAt: Date.now() + SESSION_LIFE,
  } as const;
  return connections.createToken(policy.record().id, session);
}
