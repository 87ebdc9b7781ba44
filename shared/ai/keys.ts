import { type Connection, requireUndelegated } from "../access/connections.ts";
import { CallError } from "../base/errors.ts";
import type { Env } from "../call/env.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import { decrypt, encrypt } from "../storage/secrets.ts";
import { type AiEndpoint, type AiProvider, endpointOf, type KeyedEndpoint } from "./endpoints.ts";
import { AiProviderError } from "./failures.ts";
import { SEALED_KEY } from "./tables.ts";

/** Whose keys a connection may use and change. */
export function keyHolder(connection: Connection): string {
  requireUndelegated(connection, "use or change your AI keys and settings");
  return connection.user.userId;
}

const placeOf = SEALED_KEY.place;

/** Each person's key for each AI provider. */
export class AiKeys extends Tables {
  readonly #env: Env;

  constructor(database: Database, env: Env) {
    super(database);
    this.#env = env;
  }

  /** How often a key has been saved for this provider, or 0 while there is none. */
  generation(userId: string, provider: AiProvider): number {
    return this.#find(userId, provider)?.generation ?? 0;
  }

  requireGeneration(userId: string, provider: AiProvider, expected: number): void {
    const generation = this.generation(userId, provider);
    if (generation === expected) return;
    throw new CallError(
      "AI_CONNECTION_CONFLICT",
      "This AI connection has changed in the meantime, so nothing was done. List your connections again, then start over.",
      { provider, generation },
    );
  }

  /** A key goes only to the address that it was entered for, whatever the operator has set since. */
  usableAt(userId: string, { provider, url }: AiEndpoint): string | undefined {
    const stored = this.#find(userId, provider);
    if (stored?.url !== url) return undefined;
    try {
      return decrypt(this.#env, placeOf(userId, provider), stored.key);
    } catch {
      return undefined;
    }
  }

  open(userId: string, provider: AiProvider): KeyedEndpoint {
    const endpoint = endpointOf(this.#env, provider);
    const key = this.usableAt(userId, endpoint);
    if (key !== undefined) return { ...endpoint, key };
    throw new AiProviderError(provider, this.#find(userId, provider) ? "key_unusable" : "not_connected");
  }

  save(userId: string, { provider, url, key }: KeyedEndpoint): void {
    this.database.run(
      `INSERT INTO ai_keys VALUES (?, ?, 1, ?, ?)
       ON CONFLICT DO UPDATE SET generation = generation + 1, url = excluded.url, key = excluded.key`,
      userId,
      provider,
      url,
      encrypt(this.#env, placeOf(userId, provider), key),
    );
  }

  remove(userId: string, provider: AiProvider): void {
    this.database.run("UPDATE ai_keys SET key = NULL WHERE user_id = ? AND provider = ?", userId, provider);
  }

  #find(userId: string, provider: AiProvider) {
    return this.database.find<{ generation: number; url: string; key: string }>(
      "SELECT generation, url, key FROM ai_keys WHERE user_id = ? AND provider = ? AND key IS NOT NULL",
      userId,
      provider,
    );
  }
}
