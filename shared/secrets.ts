import { Buffer } from "node:buffer";
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { deploymentSecret, type Env } from "./env.ts";
import { CallError } from "./errors.ts";

const keyOf = (env: Env) =>
  new Uint8Array(hkdfSync("sha256", deploymentSecret(env), "", "stored secrets", 32));

/** Encrypts a secret that must be used again, such as a client secret. `place` ties it to where it is stored. */
export function encrypt(env: Env, place: string, secret: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", keyOf(env), nonce).setAAD(Buffer.from(place));
  const body = Buffer.concat([cipher.update(Buffer.from(secret)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64");
}

export function decrypt(env: Env, place: string, stored: string): string {
  const bytes = Buffer.from(stored, "base64");
  const decipher = createDecipheriv("aes-256-gcm", keyOf(env), bytes.subarray(0, 12));
  decipher.setAAD(Buffer.from(place)).setAuthTag(bytes.subarray(12, 28));
  try {
    return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString();
  } catch {
    throw new CallError(
      "UNAVAILABLE",
      "A stored secret was encrypted with another BONDPAD_SECRET. Enter that secret again.",
    );
  }
}
