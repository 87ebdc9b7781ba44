import { DurableObject } from "cloudflare:workers";
import { RateLimiter } from "../base/rate-limiter.ts";
import type { Env } from "../call/env.ts";
import type { DirectoryApi } from "../call/messages.ts";
import { Database } from "../storage/database.ts";
import { Records, type StoredRecord } from "../storage/records.ts";
import { RECORDS, TIMERS } from "../storage/tables.ts";
import { Timers } from "../storage/timers.ts";

const MIGRATIONS = [RECORDS + TIMERS];

/** What belongs to no organization: the list of them, OAuth clients, sign-in names and the public routes' rates. */
export class Directory extends DurableObject<Env> implements DirectoryApi {
  readonly #database = new Database(this.ctx.storage, MIGRATIONS);
  readonly #timers = Timers.open<"expireRecords">(this.#database, this.ctx.storage);
  readonly #records = new Records(this.#database, this.#timers);
  readonly #rates = new RateLimiter();

  async getRecord(key: string) {
    return this.#records.get(key);
  }

  async putRecord(record: StoredRecord, expected?: string | null) {
    if (expected !== undefined && this.#records.get(record.key) !== expected) return false;
    this.#records.put(record);
    return true;
  }

  async deleteRecord(key: string) {
    this.#records.delete(key);
  }

  async recordKeys(prefix: string) {
    return this.#records.keys(prefix);
  }

  async allows(key: string, perMinute: number) {
    return this.#rates.allows(key, perMinute);
  }

  override alarm() {
    return this.#timers.runDue([{ timers: { expireRecords: () => this.#records.expire() } }]);
  }
}
