// Which Slack user is which connection, and the one-use invitations that lead to the consent page.
import { z } from "zod";
import type { Connections, NewConnection } from "../access/connections.ts";
import { CallError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { MINUTE } from "../base/limits.ts";
import type { Env } from "../call/env.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import type { Records } from "../storage/records.ts";
import { decrypt, encrypt } from "../storage/secrets.ts";

export const LINK_PAGE = "/console/slack/link";
const INVITATION_LIFE = 10 * MINUTE;

export const invitee = z.object({
  teamId: z.string(),
  userId: z.string(),
  userName: z.string(),
  responseUrl: z.string(),
});
export type Invitee = z.output<typeof invitee>;
export type SlackUser = Pick<Invitee, "teamId" | "userId">;

const keyOf = (ticket: string) => `slack-link:${sha256(ticket)}`;

export class Links extends Tables {
  readonly #records: Records;
  readonly #connections: Connections;
  readonly #env: Env;

  constructor(database: Database, records: Records, connections: Connections, env: Env) {
    super(database);
    this.#records = records;
    this.#connections = connections;
    this.#env = env;
  }

  /** Gives the ticket, of which only the hash is kept. */
  invite(person: Invitee): string {
    const ticket = crypto.randomUUID();
    const key = keyOf(ticket);
    const value = encrypt(this.#env, key, JSON.stringify(person));
    this.#records.put({ key, value, expiresAt: Date.now() + INVITATION_LIFE });
    return ticket;
  }

  invited(ticket: string): Invitee {
    const stored = this.#records.get(keyOf(ticket));
    if (stored !== null) return invitee.parse(JSON.parse(decrypt(this.#env, keyOf(ticket), stored)));
    throw new CallError(
      "NOT_FOUND",
      "This link was used, is over 10 minutes old, or is for another organization. Type /bondpad link in Slack for a new one.",
    );
  }

  endInvitation(ticket: string): void {
    this.#records.delete(keyOf(ticket));
  }

  /** Replaces the user's earlier link. No token has the connection's hash, so only a signed request can act as it. */
  link(person: SlackUser, details: Omit<NewConnection, "kind">): string {
    const earlier = this.find(person);
    if (earlier) this.#connections.revoke(earlier.connectionId);
    const { id } = this.#connections.create({ ...details, kind: "slack" }, sha256(crypto.randomUUID()));
    this.database.insert("slack_links", person.teamId, person.userId, id);
    return id;
  }

  find({ teamId, userId }: SlackUser) {
    return this.database.find<{ connectionId: string; tokenHash: string; pin: string | null }>(
      `SELECT id AS connectionId, token_hash AS tokenHash, project_id AS pin
       FROM slack_links l JOIN connections ON id = connection_id WHERE team_id = ? AND l.user_id = ?`,
      teamId,
      userId,
    );
  }

  /** The newest link of a Bondpad user in one Slack workspace. */
  ofAccount(teamId: string, userId: string) {
    return this.database.find<{ tokenHash: string }>(
      `SELECT token_hash AS tokenHash FROM slack_links JOIN connections c ON id = connection_id
       WHERE team_id = ? AND c.user_id = ? ORDER BY c.rowid DESC LIMIT 1`,
      teamId,
      userId,
    );
  }

  userOf(connectionId: string): SlackUser {
    return this.database.one<SlackUser>(
      "SELECT team_id AS teamId, user_id AS userId FROM slack_links WHERE connection_id = ?",
      connectionId,
    );
  }
}
