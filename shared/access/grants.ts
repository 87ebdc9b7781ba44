import { z } from "zod";
import { DAY, SECOND } from "../base/limits.ts";
import { readKey } from "../call/oauth-keys.ts";
import { unauthenticated } from "../call/tokens.ts";
import type { Database } from "../storage/database.ts";
import type { Records, StoredRecord } from "../storage/records.ts";
import type { Connection, Connections } from "./connections.ts";

// The fields that Bondpad reads of the library's records, as its storage schema documents them.
const accessToken = z.object({ audience: z.string(), scope: z.array(z.string()), expiresAt: z.number() });
const grant = z.object({ refreshTokenId: z.string().optional(), authCodeWrappedKey: z.string().optional() });

const awaitsExchange = (stored: string) => grant.parse(JSON.parse(stored)).authCodeWrappedKey !== undefined;

const REPLAY_MEMORY = 30 * DAY;

/** The OAuth library's grants and tokens. Each belongs to a connection, and is nothing without it. */
export class Grants {
  readonly #records: Records;
  readonly #connections: Connections;
  readonly #tokenAt: (key: string) => (z.output<typeof accessToken> & { connection: Connection }) | undefined;

  constructor(database: Database, records: Records, connections: Connections) {
    this.#records = records;
    this.#connections = connections;
    this.#tokenAt = database.remember((key: string) => {
      const [stored, connection] = [records.get(key), this.#connectionOf(key)];
      if (stored === null || !connection) return undefined;
      const token = accessToken.parse(JSON.parse(stored));
      // A client may ask for a token with fewer scopes than it was granted.
      const scopes = connection.scopes.filter((scope) => token.scope.includes(scope));
      return { ...token, connection: { ...connection, scopes } };
    });
  }

  authenticate(recordKey: string, resource: string): Connection {
    const token = this.#tokenAt(recordKey);
    if (!token || token.expiresAt * SECOND <= Date.now()) throw unauthenticated();
    if (token.audience !== resource)
      throw unauthenticated(`This token is for ${token.audience}. Connect again to use ${resource}.`);
    return token.connection;
  }

  /** A stale connection's grant reads as absent, so its client's refresh fails and it asks for consent. */
  get(key: string): string | null {
    const connection = this.#connectionOf(key);
    return !connection || (connection.stale && readKey(key)?.isGrant) ? null : this.#records.get(key);
  }

  put(record: StoredRecord, expected?: string | null): boolean {
    if (expected !== undefined && this.get(record.key) !== expected) return false;
    const holder = readKey(record.key);
    if (holder?.isGrant && awaitsExchange(record.value) && !this.#takesCode(record.key)) return false;
    this.#records.put(record);
    if (!holder?.isGrant) return true;

    this.#connections.expireAt(holder.connectionId, record.expiresAt);
    const { refreshTokenId } = grant.parse(JSON.parse(record.value));
    if (refreshTokenId) {
      this.#records.put({
        key: `issued:${refreshTokenId}`,
        value: record.key,
        expiresAt: Date.now() + REPLAY_MEMORY,
      });
    }
    return true;
  }

  /** Returns the connection that ended with the record, if it was a grant. */
  delete(key: string): Connection | undefined {
    const ended = readKey(key)?.isGrant ? this.#connectionOf(key) : undefined;
    this.#records.delete(key);
    if (ended) this.#connections.revoke(ended.id);
    return ended;
  }

  /** The key of the grant that once had this refresh token. */
  issuerOf(refreshTokenHash: string): string | null {
    return this.#records.get(`issued:${refreshTokenHash}`);
  }

  /** A consent that is sent again gets another code, but only until its connection has been used or has ended. */
  #takesCode(grantKey: string): boolean {
    const others = this.#records.keys(grantKey.slice(0, grantKey.lastIndexOf(":") + 1));
    const grants = others.flatMap((key) => this.#records.get(key) ?? []);
    return this.#connectionOf(grantKey) !== undefined && grants.every(awaitsExchange);
  }

  #connectionOf(key: string): Connection | undefined {
    const connectionId = readKey(key)?.connectionId;
    return connectionId === undefined ? undefined : this.#connections.withId(connectionId);
  }
}
