import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { isoTime } from "../base/text.ts";
import type { ConnectionKind } from "../call/doors.ts";
import { newToken, unauthenticated } from "../call/tokens.ts";
import type { Tool } from "../call/tool.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import type { Account } from "./accounts.ts";

/** What a token, a console session or a sign-in link stands for. */
export interface Connection {
  id: string;
  kind: ConnectionKind;
  name: string;
  user: Account;
  scopes: string[];
  tools: string[];
  /** The tools that its user unticked at consent. No other tool does their work for it. */
  declined: string[];
  /** The one project that it is pinned to. */
  projectId: string | null;
  createdAt: number;
  expiresAt: number | null;
  /** Its user has signed out everywhere since it was made. */
  stale: boolean;
  /** Set if it stems from a token made for someone else. It cannot use its user's accounts elsewhere. */
  delegated: boolean;
  /** Set for a sign-in link that an admin token made, and for the sessions and links that descend from one. */
  fromAdminToken: boolean;
}

export interface NewConnection {
  kind: ConnectionKind;
  name: string;
  userId: string;
  createdBy: string;
  delegated?: boolean;
  fromAdminToken?: boolean;
  tools?: Tool[];
  declined?: string[];
  projectId?: string;
  expiresAt?: number;
}

/** A connection as its user sees it. `id` is what `tokens/revoke` takes as `tokenId`. */
export const device = z.object({
  id: z.string(),
  kind: z.string(),
  name: z.string(),
  userId: z.string(),
  scopes: z.array(z.string()),
  toolCount: z.int(),
  projectId: z.string().nullable(),
  createdAt: z.string(),
  expiresAt: z.string().nullable(),
  current: z.boolean(),
});

type ConnectionRow = Omit<Account, "name"> &
  Omit<Connection, "user" | "scopes" | "tools" | "declined" | "stale" | "delegated" | "fromAdminToken"> & {
    userName: string;
    scopes: string;
    tools: string;
    declined: string;
    stale: number;
    delegated: number;
    fromAdminToken: number;
  };

const MAX_CONNECTIONS_A_USER = 1000;

const CONNECTIONS = `
  SELECT c.id, kind, c.name, scopes, tools, declined, project_id AS projectId, c.created_at AS createdAt,
         expires_at AS expiresAt, c.epoch IS NOT a.epoch AS stale, delegated, from_admin_token AS fromAdminToken,
         a.id AS userId, email, a.name AS userName, role, state
  FROM connections c JOIN accounts a ON a.id = user_id WHERE state = 'active'`;

const words = (text: string) => (text === "" ? [] : text.split(" "));

function toConnection({ userId, email, userName, role, state, ...row }: ConnectionRow): Connection {
  const user = { userId, email, name: userName, role, state };
  const flags = {
    stale: row.stale === 1,
    delegated: row.delegated === 1,
    fromAdminToken: row.fromAdminToken === 1,
  };
  return {
    ...row,
    ...flags,
    user,
    scopes: words(row.scopes),
    tools: words(row.tools),
    declined: words(row.declined),
  };
}

export const hasExpired = ({ expiresAt }: Connection): boolean => (expiresAt ?? Infinity) <= Date.now();

/** Whether a program that holds an admin token could be behind this connection. */
export const stemsFromAdminToken = ({ kind, fromAdminToken }: Connection): boolean =>
  kind === "admin" || fromAdminToken;

/** Whether this is a console session that no admin token has had a part in. */
export const isPerson = ({ kind, fromAdminToken }: Connection): boolean =>
  kind === "session" && !fromAdminToken;

/** A token that was made for someone else must not reach that person's accounts elsewhere. */
export function requireUndelegated({ delegated }: Connection, forbidden: string): void {
  if (!delegated) return;
  const message = `This access comes from a token that someone else made for you, so it cannot ${forbidden}. Sign in to the console with an administrator's link or single sign-on, and make your own token there.`;
  throw new CallError("ROLE_REQUIRED", message, { reason: "delegated" });
}

export class Connections extends Tables {
  readonly #withHash: (tokenHash: string) => Connection | undefined;

  constructor(database: Database) {
    super(database);
    this.#withHash = database.remember((tokenHash: string) => this.#find("token_hash", tokenHash));
  }

  authenticate(tokenHash: string): Connection {
    const connection = this.#withHash(tokenHash);
    if (!connection || hasExpired(connection)) throw unauthenticated();
    return connection;
  }

  withId(id: string): Connection | undefined {
    return this.#find("c.id", id);
  }

  /** A user's connections that still work, newest first, from before a position. */
  devices(
    userId: string,
    currentId: string,
    [time, id]: [string, string] = ["9999-01-01", ""],
  ): z.output<typeof device>[] {
    const rows = this.database.all<ConnectionRow>(
      `${CONNECTIONS} AND user_id = ? AND NOT stale AND (expires_at IS NULL OR expires_at > ?)
       AND (c.created_at, c.id) < (?, ?) ORDER BY c.created_at DESC, c.id DESC`,
      userId,
      Date.now(),
      Date.parse(time),
      id,
    );
    return rows
      .map(toConnection)
      .map(
        ({
          user: _user,
          stale: _stale,
          declined: _declined,
          delegated: _delegated,
          fromAdminToken: _descent,
          tools,
          ...connection
        }) => ({
          ...connection,
          userId,
          toolCount: tools.length,
          createdAt: isoTime(connection.createdAt),
          expiresAt: connection.expiresAt === null ? null : isoTime(connection.expiresAt),
          current: connection.id === currentId,
        }),
      );
  }

  /** The runners whose tokens still work, by ID. */
  runners(afterId: string): Connection[] {
    const query = `${CONNECTIONS} AND kind IN ('runner', 'pool-runner') AND NOT stale
                   AND (expires_at IS NULL OR expires_at > ?) AND c.id > ? ORDER BY c.id`;
    return this.database.all<ConnectionRow>(query, Date.now(), afterId).map(toConnection);
  }

  /** Creates a connection with a token. Only its hash is stored, so the token is returned only here. */
  createToken(organizationId: string, details: NewConnection) {
    const token = newToken(organizationId);
    const { id, scopes } = this.create(details, sha256(token));
    return { tokenId: id, token, scopes };
  }

  /** A connection gets the scopes that its tools need, and its user's epoch. */
  create({ tools = [], ...details }: NewConnection, tokenHash: string | null = null) {
    this.#makeRoom(details.userId);
    const id = crypto.randomUUID();
    const scopes = [...new Set(tools.flatMap((tool) => tool.scopes))];
    this.database.run(
      `INSERT INTO connections
         (id, kind, token_hash, name, created_by, delegated, from_admin_token, scopes, tools, project_id, created_at,
          expires_at, declined, user_id, epoch)
       SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, id, epoch FROM accounts WHERE id = ?`,
      id,
      details.kind,
      tokenHash,
      details.name,
      details.createdBy,
      Number(details.delegated ?? false),
      Number(details.fromAdminToken ?? false),
      scopes.join(" "),
      tools.map((tool) => tool.name).join(" "),
      details.projectId ?? null,
      Date.now(),
      details.expiresAt ?? null,
      details.declined?.join(" ") ?? "",
      details.userId,
    );
    return { id, scopes };
  }

  /** Adds tools to a connection, with the scopes that they need. */
  grant({ id, scopes, tools }: Connection, added: Tool[]): void {
    this.database.run(
      "UPDATE connections SET scopes = ?, tools = ? WHERE id = ?",
      [...new Set([...scopes, ...added.flatMap((tool) => tool.scopes)])].join(" "),
      [...tools, ...added.map((tool) => tool.name)].join(" "),
      id,
    );
  }

  expireAt(id: string, time: number | null): void {
    this.database.run("UPDATE connections SET expires_at = ? WHERE id = ?", time, id);
  }

  revoke(id: string): void {
    this.database.run("DELETE FROM connections WHERE id = ?", id);
  }

  #find(column: "token_hash" | "c.id", value: string): Connection | undefined {
    const row = this.database.find<ConnectionRow>(`${CONNECTIONS} AND ${column} = ?`, value);
    return row && toConnection(row);
  }

  #makeRoom(userId: string): void {
    this.database.run("DELETE FROM connections WHERE user_id = ? AND expires_at <= ?", userId, Date.now());
    const count = this.database.number(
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
