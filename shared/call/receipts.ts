import { CallError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { canonicalJson, type JsonObject, parseStoredObject } from "../base/json.ts";
import { DAY, HOUR, SECOND } from "../base/limits.ts";
import { TablesWithTimers } from "../storage/module.ts";
import type { Call, Principal } from "./messages.ts";

/** For a change outside Bondpad, whose outcome may never be known. */
export interface ExternalChange {
  /** Call this just before the change. Until a result is stored, a repeat then gets OPERATION_UNCERTAIN. */
  begin(): void;
  /** Call this if the change is known not to have been made, so that the call can be repeated. */
  withdraw(): void;
}

/** Stored in place of a result while the outcome of an external change is unknown. */
const UNCERTAIN = "";

/** Long enough for the second half of a double click, whose browser has dropped the first answer. */
const SECRET_HELD_FOR = 10 * SECOND;

export interface Receipt extends ExternalChange {
  /** The first call's result, if there was one. */
  replay(): JsonObject | undefined;
  store(result: JsonObject): void;
}

/** A form that resets a project is sent again in the next generation, so its key leaves that out. */
export const receiptKey = (
  { userId }: Principal,
  { action, projectId, generation, operationId, form }: Call,
): string => sha256(JSON.stringify([userId, action, projectId, form ? null : generation, operationId]));

/** The results of the last day's changes, so that repeating an `operationId` runs nothing twice. */
export class Receipts extends TablesWithTimers<"expireReceipts"> {
  /** The results of forms that hold a secret. They are never stored. */
  readonly #held = new Map<string, { result: JsonObject; until: number }>();

  readonly #underWay = new Map<string, Promise<unknown>>();

  /** Runs the calls that share an `operationId` one after another. */
  async inTurn<T>(principal: Principal, call: Call, run: (hasWaited: boolean) => Promise<T>): Promise<T> {
    if (call.operationId === undefined) return run(false);
    const key = receiptKey(principal, call);
    const afterWait = () => run(true);
    const running = this.#underWay.get(key)?.then(afterWait, afterWait) ?? run(false);
    this.#underWay.set(key, running);
    try {
      return await running;
    } finally {
      if (this.#underWay.get(key) === running) this.#underWay.delete(key);
    }
  }

  for(principal: Principal, call: Call): Receipt | undefined {
    const { operationId, args, form } = call;
    if (operationId === undefined) return undefined;
    const key = receiptKey(principal, call);
    // How long a caller waits is no part of what it asks for. A form's operationId already covers its fields,
    // while its arguments may also hold what the first call has changed.
    const argumentsHash = sha256(canonicalJson(form ? {} : { ...args, waitSeconds: undefined }));
    let begun = false;
    return {
      replay: () => (begun ? undefined : this.#replay(key, argumentsHash)),
      store: (result) => {
        this.#dropOldSecrets();
        if (form?.secret) this.#held.set(key, { result, until: Date.now() + SECRET_HELD_FOR });
        this.#store(key, argumentsHash, JSON.stringify(form?.secret ? {} : result));
      },
      begin: () => {
        // Another call with the same operationId may have got this far meanwhile.
        if (this.#replay(key, argumentsHash)) throw uncertain();
        this.#store(key, argumentsHash, UNCERTAIN);
        begun = true;
      },
      withdraw: () => this.database.run("DELETE FROM receipts WHERE key = ?", key),
    };
  }

  expire(): void {
    this.database.run("DELETE FROM receipts WHERE expires_at <= ?", Date.now());
    if (this.database.has("SELECT 1 FROM receipts LIMIT 1"))
      this.timers.schedule("expireReceipts", Date.now() + HOUR);
  }

  clear(): void {
    this.database.run("DELETE FROM receipts");
  }

  #dropOldSecrets(): void {
    for (const [key, { until }] of this.#held) if (until <= Date.now()) this.#held.delete(key);
  }

  #store(key: string, argumentsHash: string, result: string): void {
    const expiresAt = Date.now() + DAY;
    this.database.replace("receipts", key, argumentsHash, result, expiresAt);
    this.timers.schedule("expireReceipts", expiresAt);
  }

  #replay(key: string, argumentsHash: string): JsonObject | undefined {
    const stored = this.database.find<{ argumentsHash: string; result: string }>(
      "SELECT arguments_hash AS argumentsHash, result FROM receipts WHERE key = ? AND expires_at > ?",
      key,
      Date.now(),
    );
    if (!stored) return undefined;
    if (stored.argumentsHash === argumentsHash) {
      if (stored.result === UNCERTAIN) throw uncertain();
      this.#dropOldSecrets();
      return { ...parseStoredObject(stored.result), ...this.#held.get(key)?.result, replayed: true };
    }
    throw new CallError(
      "OPERATION_CONFLICT",
      "This operationId was already used with other arguments. Resend that call unchanged, or use a new ID.",
    );
  }
}

function uncertain(): CallError {
  const message =
    "A call with this operationId was begun, and its outcome is not known, so it is not run again. Inspect what it touches; only if it did nothing, repeat it with a new ID.";
  return new CallError("OPERATION_UNCERTAIN", message, undefined, "maybe");
}
