import { DAY } from "../base/limits.ts";
import { TablesWithTimers } from "./module.ts";

export interface StoredRecord {
  key: string;
  value: string;
  expiresAt: number | null;
}

/** A key-value store of texts, whose entries may expire. */
export class Records extends TablesWithTimers<"expireRecords"> {
  get(key: string): string | null {
    const query = "SELECT value FROM records WHERE key = ? AND (expires_at IS NULL OR expires_at > ?)";
    return this.database.find<{ value: string }>(query, key, Date.now())?.value ?? null;
  }

  put({ key, value, expiresAt }: StoredRecord): void {
    this.database.replace("records", key, value, expiresAt);
    if (expiresAt !== null) this.timers.schedule("expireRecords", Date.now() + DAY);
  }

  delete(key: string): void {
    this.database.run("DELETE FROM records WHERE key = ?", key);
  }

  keys(prefix: string): string[] {
    const query = "SELECT key FROM records WHERE key >= ?1 AND key < ?1 || char(1114111)";
    return this.database.column<string>(query, prefix);
  }

  expire(): void {
    this.database.run("DELETE FROM records WHERE expires_at <= ?", Date.now());
    if (this.database.has("SELECT 1 FROM records WHERE expires_at IS NOT NULL LIMIT 1")) {
      this.timers.schedule("expireRecords", Date.now() + DAY);
    }
  }
}
