import { CallError } from "../base/errors.ts";
import { MINUTE } from "../base/limits.ts";
import type { Env } from "../call/env.ts";
import type { Database } from "../storage/database.ts";
import { TablesWithTimers } from "../storage/module.ts";
import { decrypt, encrypt } from "../storage/secrets.ts";
import type { Scheduler } from "../storage/timers.ts";
import { SEALED_ANSWER } from "./tables.ts";

const ANSWER_LIFE = 10 * MINUTE;

/**
 * Answers that were paid for, kept briefly for a client that gave up waiting. Each lies under its receipt's
 * key, which names its user. The receipt lasts longer, so that a late repeat is not charged again.
 */
export class AiAnswers extends TablesWithTimers<"expireAiAnswer"> {
  readonly #env: Env;

  constructor(database: Database, timers: Scheduler<"expireAiAnswer">, env: Env) {
    super(database, timers);
    this.#env = env;
  }

  keep(key: string, text: string): void {
    const expiresAt = Date.now() + ANSWER_LIFE;
    this.database.replace("ai_answers", key, encrypt(this.#env, SEALED_ANSWER.place(key), text), expiresAt);
    this.timers.schedule("expireAiAnswer", expiresAt, key);
  }

  collect(key: string): string {
    const query = "SELECT text FROM ai_answers WHERE receipt_key = ? AND expires_at > ?";
    const kept = this.database.find<{ text: string }>(query, key, Date.now());
    if (kept) return decrypt(this.#env, SEALED_ANSWER.place(key), kept.text);
    const message = `This call was answered, but an answer is kept for only ${ANSWER_LIFE / MINUTE} minutes. Ask the user before you send it with a new operationId: the provider may charge again.`;
    throw new CallError("NOT_FOUND", message);
  }

  forget(key: string): void {
    this.database.run("DELETE FROM ai_answers WHERE receipt_key = ?", key);
  }
}
