import { Buffer } from "node:buffer";
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { deploymentSecret, type Variables } from "../base/variables.ts";
import type { Database } from "./database.ts";

/** A column that keeps a secret for good. Its feature declares it, so that a rotation finds it. */
export interface SealedColumn {
  table: string;
  column: string;
  /** The columns whose values `place` takes. */
  keys: string[];
  place: (...keys: string[]) => string;
}

const keyFrom = (secret: string) => new Uint8Array(hkdfSync("sha256", secret, "", "stored secrets", 32));

/** Encrypts a secret that must be used again, such as a client secret. `place` ties it to where it is stored. */
export function encrypt(env: Variables, place: string, secret: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", keyFrom(deploymentSecret(env)), nonce).setAAD(
    Buffer.from(place),
  );
  const body = Buffer.concat([cipher.update(Buffer.from(secret)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64");
}

export function decrypt(env: Variables, place: string, stored: string): string {
  const secret =
    decryptWith(deploymentSecret(env), place, stored) ??
    decryptWith(env.BONDPAD_PREVIOUS_SECRET, place, stored);
  if (secret !== undefined) return secret;
  throw new CallError(
    "UNAVAILABLE",
    "A stored secret was encrypted with another BONDPAD_SECRET. Enter that secret again.",
  );
}

function decryptWith(deployment: string | undefined, place: string, stored: string): string | undefined {
  if (!deployment) return undefined;
  const bytes = Buffer.from(stored, "base64");
  const decipher = createDecipheriv("aes-256-gcm", keyFrom(deployment), bytes.subarray(0, 12));
  decipher.setAAD(Buffer.from(place)).setAuthTag(bytes.subarray(12, 28));
  try {
    return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}

export const sealCount = z.object({ encryptedAnew: z.int(), alreadyCurrent: z.int(), unreadable: z.int() });
export type SealCount = z.output<typeof sealCount>;

/** Encrypts an object's secrets anew under the present deployment secret. */
export function reseal(
  env: Variables,
  object: { database: Database; features: { sealed?: SealedColumn[] }[] },
) {
  const columns = object.features.flatMap(({ sealed = [] }) => sealed);
  return addCounts(columns.map((column) => resealColumn(env, object.database, column)));
}

/** A value that neither secret decrypts is left as it is, in case the right secret is found later. */
function resealColumn(env: Variables, database: Database, sealed: SealedColumn): SealCount {
  const { table, column, keys } = sealed;
  const count = addCounts([]);
  const query = `SELECT ${[column, ...keys].join()} FROM ${table} WHERE ${column} IS NOT NULL`;
  for (const row of database.all<Record<string, string>>(query)) {
    const [stored = "", ...values] = Object.values(row);
    const place = sealed.place(...values);
    const previous = decryptWith(env.BONDPAD_PREVIOUS_SECRET, place, stored);
    if (decryptWith(deploymentSecret(env), place, stored) !== undefined) count.alreadyCurrent++;
    else if (previous === undefined) count.unreadable++;
    else {
      const thisRow = [column, ...keys].map((name) => `${name} = ?`).join(" AND ");
      database.run(
        `UPDATE ${table} SET ${column} = ? WHERE ${thisRow}`,
        encrypt(env, place, previous),
        stored,
        ...values,
      );
      count.encryptedAnew++;
    }
  }
  return count;
}

export function addCounts(counts: SealCount[]): SealCount {
  const total = (field: keyof SealCount) => counts.reduce((sum, count) => sum + count[field], 0);
  return {
    encryptedAnew: total("encryptedAnew"),
    alreadyCurrent: total("alreadyCurrent"),
    unreadable: total("unreadable"),
  };
}
