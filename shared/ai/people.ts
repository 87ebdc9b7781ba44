import { CallError } from "../base/errors.ts";
import { DAY, SECOND } from "../base/limits.ts";
import { formatCount, isoTime } from "../base/text.ts";
import { Tables } from "../storage/module.ts";
import type { AiSettings } from "./policy.ts";

export interface AiPerson extends AiSettings {
  entitled: boolean;
  callsToday: number;
}

const today = () => Math.floor(Date.now() / DAY);

/** Each person's AI entitlement, settings and count of today's calls. */
export class AiPeople extends Tables {
  get(userId: string): AiPerson {
    const row = this.database.find<Omit<AiPerson, "entitled"> & { entitled: number }>(
      `SELECT entitled, max_output_tokens AS maxOutputTokens, language, iif(day = ?, calls, 0) AS callsToday
       FROM ai_people WHERE user_id = ?`,
      today(),
      userId,
    );
    return { maxOutputTokens: null, language: null, callsToday: 0, ...row, entitled: row?.entitled === 1 };
  }

  entitle(userId: string, entitled: boolean): void {
    this.#set(userId, "entitled = ?", Number(entitled));
  }

  saveSettings(userId: string, { maxOutputTokens, language }: AiSettings): void {
    this.#set(userId, "max_output_tokens = ?, language = ?", maxOutputTokens, language);
  }

  /** Checks and counts without awaiting, so that parallel calls cannot pass the limit. */
  reserveCall(userId: string, limit: number): void {
    const { callsToday } = this.get(userId);
    if (limit > 0 && callsToday >= limit) {
      const resetsAt = (today() + 1) * DAY;
      throw new CallError(
        "AI_DAILY_LIMIT_EXCEEDED",
        `You have reached today's limit on AI calls, which is ${formatCount(limit)}. Wait until midnight UTC, or ask an administrator to raise aiDailyCalls.`,
        {
          limit,
          resetsAt: isoTime(resetsAt),
          retryAfterSeconds: Math.ceil((resetsAt - Date.now()) / SECOND),
        },
      );
    }
    this.#set(userId, "day = ?, calls = ?", today(), callsToday + 1);
  }

  #set(userId: string, assignments: string, ...values: SqlStorageValue[]): void {
    this.database.run("INSERT OR IGNORE INTO ai_people (user_id) VALUES (?)", userId);
    this.database.run(`UPDATE ai_people SET ${assignments} WHERE user_id = ?`, ...values, userId);
  }
}
