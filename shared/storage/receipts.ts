import type { Call, Principal } from "../call.ts";
import { CallError } from "../errors.ts";
import { sha256 } from "../hash.ts";
import { canonicalJson, type JsonObject, parseStoredObject } from "../json.ts";
import { DAY, HOUR } from "../limits.ts";
import type { Database } from "./database.ts";
import type { Timers } from "./timers.ts";

interface Receipt {
  /** The first call's result, if there was one. */
  replay(): JsonObject | undefined;
  store(result: JsonObject): void;
}

/** The results of the last day's changes, so that repeating an `operationId` runs nothing twice. */
export class Receipts {
  readonly #database: Database;
  readonly #timers: Pick<Timers<"expireReceipts">, "schedule">;

  constructor(database: Database, timers: Pick<Timers<"expireReceipts">, "schedule">) {
    this.#database = database;
    this.#timers = timers;
  }

  for(
    { userId }: Principal,
    { action, projectId, generation, operationId, args }: Call,
  ): Receipt | undefined {
    if (operationId === undefined) return undefined;
    const key = sha256(JSON.stringify([userId, action, projectId, generation, operationId]));
    const argumentsHash = sha256(canonicalJson(args));
    return {
      replay: () => this.#replay(key, argumentsHash),
      store: (result) => {
        const expiresAt = Date.now() + DAY;
        this.#database.run(
          "REPLACE INTO receipts VALUES (?, ?, ?, ?)",
          key,
          argumentsHash,
          JSON.stringify(result),
          expiresAt,
        );
        this.#timers.schedule("expireReceipts", expiresAt);
      },
    };
  }

  expire(): void {
    this.#database.run("DELETE FROM receipts WHERE expires_at <= ?", Date.now());
    if (this.#database.find("SELECT 1 FROM receipts LIMIT 1"))
      this.#timers.schedule("expireReceipts", Date.now() + HOUR);
  }

  clear(): void {
    this.#database.run("DELETE FROM receipts");
  }

  #replay(key: string, argumentsHash: string): JsonObject | undefined {
    const stored = this.#database.find<{ argumentsHash: string; result: string }>(
      "SELECT arguments_hash AS argumentsHash, result FROM receipts WHERE key = ? AND expires_at > ?",
      key,
      Date.now(),
    );
    if (!stored) return undefined;
    if (stored.argumentsHash === argumentsHash)
      return { ...parseStoredObject(stored.result), replayed: true };
    throw new CallError(
      "OPERATION_CONFLICT",
      "This operationId was already used with other arguments. Resend that call unchanged, or use a new ID.",
    );
  }
}
