import { CallError } from "../errors.ts";
import { sha256 } from "../hash.ts";
import type { Database } from "../storage/database.ts";
import { newToken, unauthenticated } from "../tokens.ts";
import type { Tool } from "../tool.ts";
import type { Account } from "./accounts.ts";

/** An `api` token opens the tools, and an `admin` token opens `/admin`. Neither opens the other. */
export type ConnectionKind = "api" | "admin";

/** What a bearer token stands for. */
export interface Connection {
  id: string;
  kind: ConnectionKind;
  user: Account;
  scopes: string[];
  tools: string[];
  /** The one project that it is pinned to. */
  projectId: string | null;
  expiresAt: number | null;
  /** Its user has signed out everywhere since it was made. */
  stale: boolean;
}

export interface NewToken {
  kind: ConnectionKind;
  name: string;
  userId: string;
  createdBy: string;
  tools?: Tool[];
  projectId?: string;
  expiresAt?: number;
}

type ConnectionRow = Account & {
  id: string;
  kind: ConnectionKind;
  scopes: string;
  tools: string;
  projectId: string | null;
  expiresAt: number | null;
  stale: number;
};

const MAX_CONNECTIONS_A_USER = 1000;

const words = (text: string) => (text === "" ? [] : text.split(" "));

export class Connections {
  readonly #database: Database;
  readonly #withHash: (tokenHash: string) => Connection | undefined;

  constructor(database: Database) {
    this.#database = database;
    this.#withHash = database.remember((tokenHash: string) => this.#read(tokenHash));
  }

  authenticate(tokenHash: string): Connection {
    const connection = this.#withHash(tokenHash);
    if (!connection || (connection.expiresAt ?? Infinity) <= Date.now()) throw unauthenticated();
    return connection;
  }

  /** The token is returned this once. It gets the scopes that its tools need, and its user's epoch. */
  createToken(organizationId: string, { tools = [], ...details }: NewToken) {
    this.#makeRoom(details.userId);
    const tokenId = crypto.randomUUID();
    const token = newToken(organizationId);
    const scopes = [...new Set(tools.flatMap((tool) => tool.scopes))];
    this.#database.run(
      `INSERT INTO connections
         (id, kind, token_hash, name, created_by, scopes, tools, project_id, created_at, expires_at, user_id, epoch)
       SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, id, epoch FROM accounts WHERE id = ?`,
      tokenId,
      details.kind,
      sha256(token),
      details.name,
      details.createdBy,
      scopes.join(" "),
      tools.map((tool) => tool.name).join(" "),
      details.projectId ?? null,
      Date.now(),
      details.expiresAt ?? null,
      details.userId,
    );
    return { tokenId, token, scopes };
  }

  holderOf(id: string): Pick<Account, "userId" | "role"> | undefined {
    return this.#database.find<Pick<Account, "userId" | "role">>(
      "SELECT user_id AS userId, role FROM connections c JOIN accounts a ON a.id = user_id WHERE c.id = ?",
      id,
    );
  }

  revoke(id: string): void {
    this.#database.run("DELETE FROM connections WHERE id = ?", id);
  }

  #read(tokenHash: string): Connection | undefined {
    const row = this.#database.find<ConnectionRow>(
      `SELECT c.id, kind, scopes, tools, project_id AS projectId, expires_at AS expiresAt,
              c.epoch IS NOT a.epoch AS stale, a.id AS userId, email, a.name, role, state
       FROM connections c JOIN accounts a ON a.id = user_id WHERE token_hash = ? AND state = 'active'`,
      tokenHash,
    );
    if (!row) return undefined;
    const { id, kind, scopes, tools, projectId, expiresAt, stale, ...user } = row;
    return {
      id,
      kind,
      user,
      projectId,
      expiresAt,
      scopes: words(scopes),
      tools: words(tools),
      stale: stale === 1,
    };
  }

  #makeRoom(userId: string): void {
    this.#database.run("DELETE FROM connections WHERE user_id = ? AND expires_at <= ?", userId, Date.now());
    const { count } = this.#database.one<{ count: number }>(
      `SELECT count(*) AS count FROM connections c JOIN accounts a ON a.id = user_id
       WHERE user_id = ? AND c.epoch = a.epoch`,
      userId,
    );
    if (count < MAX_CONNECTIONS_A_USER) return;
    throw new CallError(
      "COMPLEXITY_LIMIT_EXCEEDED",
      `An account can have ${MAX_CONNECTIONS_A_USER} connections. Revoke some, or sign out everywhere.`,
    );
  }
}
