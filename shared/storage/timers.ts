import { HOUR, SECOND } from "../base/limits.ts";
import { logFault } from "../base/log.ts";
import type { Database } from "./database.ts";

type Timer = { task: string; subject: string; attempts: number };

export type Tasks<Task extends string> = Record<Task, (subject: string) => void | Promise<void>>;

/**
 * The table behind an object's one alarm. A timer commits with the change that sets it and stays until its
 * task succeeds, which makes it the outbox for work that spans objects. A task must be safe to repeat.
 */
export class Timers<Task extends string> {
  readonly #database: Database;
  readonly #storage: Pick<DurableObjectStorage, "setAlarm">;

  constructor(database: Database, storage: Pick<DurableObjectStorage, "setAlarm">) {
    this.#database = database;
    this.#storage = storage;
  }

  /** The timers of an object that is opening. Cloudflare drops an alarm after six failed retries, so it is set again. */
  static open<Task extends string>(database: Database, storage: Pick<DurableObjectStorage, "setAlarm">) {
    const timers = new Timers<Task>(database, storage);
    timers.setAlarm();
    return timers;
  }

  /** Makes sure that a task runs by the given time. */
  schedule(task: Task, due: number, subject = ""): void {
    const waiting = this.#database.has(
      "SELECT 1 FROM timers WHERE task = ? AND subject = ? AND due <= ? AND attempts = 0",
      task,
      subject,
      due,
    );
    if (waiting) return;
    this.#database.run("REPLACE INTO timers VALUES (?, ?, ?, 0)", task, subject, due);
    this.setAlarm();
  }

  /** Drops every timer, and tells how many there were. */
  clear(): number {
    return this.#database.all("DELETE FROM timers RETURNING 1").length;
  }

  async runDue(features: { timers: Tasks<string> }[]): Promise<void> {
    const byName = new Map(features.flatMap(({ timers }) => Object.entries(timers)));
    const due = this.#database.all<Timer>(
      "SELECT * FROM timers WHERE due <= ? ORDER BY due LIMIT 50",
      Date.now(),
    );
    for (const { task, subject, attempts } of due) {
      // Set for the retry first, so that a crash during the task counts as a failed attempt.
      const retryAt = Date.now() + Math.min(5 * SECOND * 2 ** attempts, HOUR);
      this.#database.replace("timers", task, subject, retryAt, attempts + 1);
      try {
        await byName.get(task)?.(subject);
        // If the task was scheduled again while it ran, its row has 0 attempts and is kept.
        this.#database.run(
          "DELETE FROM timers WHERE task = ? AND subject = ? AND attempts > 0",
          task,
          subject,
        );
      } catch (error) {
        logFault(error, { task });
      }
    }
    this.setAlarm();
  }

  setAlarm(): void {
    const { due } = this.#database.one<{ due: number | null }>("SELECT min(due) AS due FROM timers");
    // The write joins the current transaction at once; the promise only reports on it.
    if (due !== null) void this.#storage.setAlarm(due);
  }
}

/** What a module needs to set its own timers. */
export type Scheduler<Task extends string> = Pick<Timers<Task>, "schedule">;
