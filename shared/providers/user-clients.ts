import { type Connection, requireUndelegated } from "../access/connections.ts";
import { MINUTE } from "../base/limits.ts";
import type { Env } from "../call/env.ts";
import type { DisconnectReason, ProviderAccount, ProviderAccounts } from "./accounts.ts";
import type { Client } from "./api.ts";
import { refreshTokens } from "./authorization.ts";
import { clientWith } from "./client.ts";
import { failedWith, ProviderError } from "./failures.ts";
import { type Host, hostOf, type ProviderName } from "./hosts.ts";
import type { UserClient } from "./remote-access.ts";

/** A token that is handed out must outlast a transfer. */
const RENEW_BEFORE = 10 * MINUTE;

export const requireProviderAccess = (connection: Connection): void =>
  requireUndelegated(connection, "use your Git providers");

/** Calls a provider as one person, and keeps their token fresh. */
export class UserClients {
  readonly #accounts: ProviderAccounts;
  readonly #env: Env;
  /** A refresh token works once, so the calls that need an account renewed all wait for one request. */
  readonly #renewals = new Map<string, Promise<void>>();

  constructor(accounts: ProviderAccounts, env: Env) {
    this.#accounts = accounts;
    this.#env = env;
  }

  of(connection: Connection, name: ProviderName): UserClient {
    requireProviderAccess(connection);
    const host = hostOf(this.#env, name);
    const accessToken = (refused?: string) => this.#accessToken(connection.user.userId, host, refused);
    const client: Client = async (...request) => {
      const token = await accessToken();
      try {
        return await clientWith(host, token)(...request);
      } catch (error) {
        if (!failedWith(error, "token_revoked")) throw error;
        // The token may only have expired early, or have been replaced by another call's renewal.
        return clientWith(host, await accessToken(token))(...request);
      }
    };
    return { host, client, accessToken: () => accessToken() };
  }

  async #accessToken(userId: string, host: Host, refused: string | undefined): Promise<string> {
    const { account, tokens } = this.#accounts.open(userId, host);
    const due = (tokens.expiresAt ?? Infinity) - Date.now() < RENEW_BEFORE;
    if (!this.#renewals.has(account.id) && (due || tokens.accessToken === refused)) {
      const ifRefused = due ? "token_expired" : "token_revoked";
      const renewal = this.#renew(host, account, tokens.refreshToken, ifRefused).finally(() =>
        this.#renewals.delete(account.id),
      );
      this.#renewals.set(account.id, renewal);
    }
    await this.#renewals.get(account.id);
    // Read again, since the person may also have disconnected meanwhile.
    return this.#accounts.open(userId, host).tokens.accessToken;
  }

  async #renew(
    host: Host,
    account: ProviderAccount,
    refreshToken: string | null,
    ifRefused: DisconnectReason,
  ) {
    try {
      if (!refreshToken) throw new ProviderError(host.provider, ifRefused);
      const tokens = await refreshTokens(host, account.redirectUri, refreshToken, ifRefused);
      this.#accounts.renew(account.id, tokens);
    } catch (error) {
      if (!failedWith(error, ifRefused)) throw error;
      this.#accounts.end(account.id, ifRefused);
    }
  }
}
