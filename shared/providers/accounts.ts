import { z } from "zod";
import type { Env } from "../call/env.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import { decrypt, encrypt } from "../storage/secrets.ts";
import type { ProviderTokens } from "./authorization.ts";
import { ProviderError } from "./failures.ts";
import type { Host } from "./hosts.ts";
import { SEALED_TOKENS } from "./tables.ts";

export type DisconnectReason = "token_expired" | "token_revoked" | "token_unreadable";

export type ProviderAccount = {
  /** The ID is new each time the person connects. */
  id: string;
  name: string;
  redirectUri: string;
  connectedAt: number;
  /** The access and refresh tokens, as encrypted JSON. */
  tokens: string;
  /** Why the account no longer works, or null while it does. */
  ended: DisconnectReason | null;
};

const storedTokens = z.object({
  accessToken: z.string(),
  refreshToken: z.string().nullable(),
  expiresAt: z.number().nullable(),
});

const placeOf = SEALED_TOKENS.place;

/** Each person's accounts at GitHub and GitLab, with their tokens. */
export class ProviderAccounts extends Tables {
  readonly #env: Env;

  constructor(database: Database, env: Env) {
    super(database);
    this.#env = env;
  }

  /** Tokens go only to the host and the app that gave them, whatever the operator has set since. */
  find(userId: string, host: Host): ProviderAccount | undefined {
    return this.database.find<ProviderAccount>(
      `SELECT id, name, redirect_uri AS redirectUri, connected_at AS connectedAt, tokens, ended
       FROM provider_accounts WHERE user_id = ? AND provider = ? AND url = ? AND client_id = ?`,
      userId,
      host.provider,
      host.url,
      host.clientId,
    );
  }

  /** An account that can be used, and its tokens. */
  open(userId: string, host: Host): { account: ProviderAccount; tokens: ProviderTokens } {
    const account = this.find(userId, host);
    if (!account) throw new ProviderError(host.provider, "not_connected");
    const tokens = this.tokensOf(account);
    if (account.ended || !tokens) throw new ProviderError(host.provider, account.ended ?? "token_unreadable");
    return { account, tokens };
  }

  /** Decrypts an account's tokens. Undefined if the deployment secret has changed. */
  tokensOf({ id, tokens }: ProviderAccount): ProviderTokens | undefined {
    try {
      return storedTokens.parse(JSON.parse(decrypt(this.#env, placeOf(id), tokens)));
    } catch {
      return undefined;
    }
  }

  connect(userId: string, host: Host, name: string, redirectUri: string, tokens: ProviderTokens): void {
    const id = crypto.randomUUID();
    this.database.run(
      "REPLACE INTO provider_accounts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
      id,
      userId,
      host.provider,
      host.url,
      host.clientId,
      name,
      redirectUri,
      Date.now(),
      this.#sealed(id, tokens),
    );
  }

  renew(id: string, tokens: ProviderTokens): void {
    this.database.run("UPDATE provider_accounts SET tokens = ? WHERE id = ?", this.#sealed(id, tokens), id);
  }

  end(id: string, reason: DisconnectReason): void {
    this.database.run("UPDATE provider_accounts SET ended = ? WHERE id = ?", reason, id);
  }

  remove(id: string): void {
    this.database.run("DELETE FROM provider_accounts WHERE id = ?", id);
  }

  #sealed(id: string, tokens: ProviderTokens): string {
    return encrypt(this.#env, placeOf(id), JSON.stringify(tokens));
  }
}
