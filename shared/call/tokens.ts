import { Buffer } from "node:buffer";
import { randomBytes, timingSafeEqual } from "node:crypto";
import { CallError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import type { Door } from "./doors.ts";
import { readOAuthToken } from "./oauth-keys.ts";

/** A token names its organization, so a call needs no global lookup. The prefix lets scanners spot a leak. */
export function newToken(organizationId: string): string {
  return `bondpad_${organizationId}_${Buffer.from(randomBytes(32)).toString("base64url")}`;
}

/** In the form of Standard Webhooks, which every other sender accepts too. */
export const newWebhookSecret = (): string => `whsec_${Buffer.from(randomBytes(32)).toString("base64")}`;

/** What the edge keeps of a token. The token itself goes no further, and only its hash is stored. */
export interface Credential {
  organizationId: string;
  tokenHash: string;
  /** The door at which the token was presented. */
  door: Door;
  /** For an OAuth access token: its record's key, and the resource that it must have been issued for. */
  oauth?: { recordKey: string; resource: string };
}

export function readToken(shown: string | undefined, door: Door, resource: string): Credential {
  const token = shown ?? "";
  const tokenHash = sha256(token);
  const organizationId = /^bondpad_([0-9a-f-]{36})_[\w-]{43}$/.exec(token)?.[1];
  if (organizationId) return { organizationId, tokenHash, door };
  const issued = readOAuthToken(token, tokenHash);
  if (!issued) throw unauthenticated();
  return {
    organizationId: issued.organizationId,
    tokenHash,
    door,
    oauth: { recordKey: issued.recordKey, resource },
  };
}

export function unauthenticated(
  message = "The token is missing, unknown, expired or revoked. Make a new one in the console, and send it as `Authorization: Bearer TOKEN`.",
): CallError {
  return new CallError("UNAUTHENTICATED", message);
}

/** Compares in constant time, whatever the two lengths. */
export function sameSecret(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));
}

/** The name of the token that `bondpad serve` makes for its owner. */
export const SERVE_TOKEN_NAME = "bondpad serve";
