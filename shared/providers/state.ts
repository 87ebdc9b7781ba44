// The `state` that a browser carries to a provider and back. Only the session that made it can decrypt it.
import { Buffer } from "node:buffer";
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { MINUTE } from "../base/limits.ts";
import type { Env } from "../call/env.ts";
import { decrypt, encrypt } from "../storage/secrets.ts";
import type { Host } from "./hosts.ts";

const STATE_LIFE = 15 * MINUTE;

const contents = z.object({ verifier: z.string(), expiresAt: z.number() });

const placeOf = (sessionId: string, host: Host) => `provider state ${sessionId} ${host.provider} ${host.url}`;

export function sealState(env: Env, sessionId: string, host: Host, verifier: string): string {
  const text = JSON.stringify({ verifier, expiresAt: Date.now() + STATE_LIFE });
  return Buffer.from(encrypt(env, placeOf(sessionId, host), text), "base64").toString("base64url");
}

/** Gives the PKCE verifier that `sealState` put in the state. */
export function unsealState(env: Env, sessionId: string, host: Host, state: string): string {
  try {
    const { verifier, expiresAt } = contents.parse(JSON.parse(decrypt(env, placeOf(sessionId, host), state)));
    if (expiresAt > Date.now()) return verifier;
  } catch {
    // A state from another session, or a forged one, is refused like an expired one.
  }
  throw new CallError(
    "ORIGIN_NOT_ALLOWED",
    "This attempt to connect took too long, or began in another browser or session. Nothing was connected. Start again.",
  );
}
