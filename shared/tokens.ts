import { Buffer } from "node:buffer";
import { randomBytes, timingSafeEqual } from "node:crypto";
import { CallError } from "./errors.ts";
import { sha256 } from "./hash.ts";

/** A token names its organization, so a call needs no global lookup. The prefix lets scanners spot a leak. */
export function newToken(organizationId: string): string {
  return `bondpad_${organizationId}_${Buffer.from(randomBytes(32)).toString("base64url")}`;
}

/** What the edge keeps of a token. The token itself goes no further, and only its hash is stored. */
export interface Credential {
  organizationId: string;
  tokenHash: string;
}

export function readToken(token: string | undefined): Credential {
  const organizationId = /^bondpad_([0-9a-f-]{36})_[\w-]{43}$/.exec(token ?? "")?.[1];
  if (!token || !organizationId) throw unauthenticated();
  return { organizationId, tokenHash: sha256(token) };
}

export function unauthenticated(): CallError {
  return new CallError(
    "UNAUTHENTICATED",
    "The token is missing, unknown, expired or revoked. Send a valid one as `Authorization: Bearer TOKEN`.",
  );
}

/** Compares in constant time, whatever the two lengths. */
export function sameSecret(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));
}
