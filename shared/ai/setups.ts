import { createHmac } from "node:crypto";
import { CallError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { MINUTE } from "../base/limits.ts";
import { deploymentSecret } from "../base/variables.ts";
import type { Env } from "../call/env.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import { AI_PAGE, type AiProvider } from "./endpoints.ts";

const LIFE = 10 * MINUTE;

export const SETUP_PAGE = `${AI_PAGE}/setup`;

export type KeySlot = { userId: string; provider: AiProvider; generation: number };
export type KeySetup = KeySlot & { expiresAt: number };

/** The open links to the key form. Only their hashes are stored. */
export class AiSetups extends Tables {
  readonly #env: Env;

  constructor(database: Database, env: Env) {
    super(database);
    this.#env = env;
  }

  begin({ userId, provider, generation }: KeySlot): KeySetup {
    const setup = { userId, provider, generation, expiresAt: Date.now() + LIFE };
    this.database.run("DELETE FROM ai_setups WHERE expires_at <= ?", Date.now());
    this.database.replace(
      "ai_setups",
      sha256(this.#ticket(setup)),
      userId,
      provider,
      generation,
      setup.expiresAt,
    );
    return setup;
  }

  urlOf(origin: string, setup: KeySetup): string {
    return `${origin}${SETUP_PAGE}/${this.#ticket(setup)}`;
  }

  /** When the newest link that could still fill this slot expires. */
  openUntil({ userId, provider, generation }: KeySlot): number | null {
    return this.database.one<{ until: number | null }>(
      `SELECT max(expires_at) AS until FROM ai_setups
       WHERE user_id = ? AND provider = ? AND generation = ? AND expires_at > ?`,
      userId,
      provider,
      generation,
      Date.now(),
    ).until;
  }

  /** One wording for every link that does not work, so that another person learns nothing from it. */
  find(userId: string, ticket: string): KeySetup {
    const setup = this.database.find<KeySetup>(
      `SELECT user_id AS userId, provider, generation, expires_at AS expiresAt FROM ai_setups
       WHERE ticket_hash = ? AND user_id = ? AND expires_at > ?`,
      sha256(ticket),
      userId,
      Date.now(),
    );
    if (setup) return setup;
    const message = `This link has been used, has expired, or is for another account. Ask for a new one, or add the key at ${AI_PAGE}.`;
    throw new CallError("NOT_FOUND", message);
  }

  spend(ticket: string): void {
    this.database.run("DELETE FROM ai_setups WHERE ticket_hash = ?", sha256(ticket));
  }

  /** Derived, so that a repeated call gives the same link although its receipt holds none. */
  #ticket({ userId, provider, generation, expiresAt }: KeySetup): string {
    return createHmac("sha256", deploymentSecret(this.#env))
      .update(`ai setup ${userId} ${provider} ${generation} ${expiresAt}`)
      .digest("base64url");
  }
}
