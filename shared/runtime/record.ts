import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { MINUTE } from "../base/limits.ts";
import { isoTime } from "../base/text.ts";
import { countOf } from "../base/variables.ts";
import { Waiters } from "../base/waiters.ts";
import type { Env } from "../call/env.ts";
import { type ChangeAuthor, changeAuthor } from "../changes/author.ts";
import { Tables } from "../storage/module.ts";

const runtimeState = z.enum(["none", "starting", "running", "stopping", "stopped", "failed"]);
type RuntimeState = z.output<typeof runtimeState>;

export const runtimeFields = {
  state: runtimeState,
  operationId: z.string().nullable(),
  reason: z.string().nullable(),
  idleStopAt: z.string().nullable(),
};

/** One runner's hold on the project's files, and for whom it was started. */
const lease = z.object({
  id: z.string(),
  organizationId: z.string(),
  projectId: z.string(),
  userId: z.string(),
  origin: z.string(),
  /** Whom the change log names for what the folder saves, if the runner names nobody. */
  author: changeAuthor.optional(),
});
export type RuntimeLease = z.output<typeof lease>;

export type RuntimeCommand = "start" | "stop" | "resume";

type Row = {
  state: RuntimeState;
  operationId: string | null;
  reason: string | null;
  holdsJobs: number;
  activeAt: number;
  lease: string | null;
};

/** The runtime's state as it is stored. */
export class RuntimeRecord extends Tables {
  readonly changes = new Waiters();

  get() {
    const row = this.database.one<Row>(
      "SELECT state, operation_id AS operationId, reason, holds_jobs AS holdsJobs, active_at AS activeAt, lease FROM runtime",
    );
    return { ...row, lease: row.lease === null ? undefined : lease.parse(JSON.parse(row.lease)) };
  }

  status(env: Env) {
    const { state, operationId, reason } = this.get();
    return {
      state,
      operationId,
      reason,
      idleStopAt: state === "running" ? isoTime(this.idleStopAt(env)) : null,
    };
  }

  idleStopAt(env: Env): number {
    return this.get().activeAt + (countOf(env, "BONDPAD_RUNTIME_IDLE_MINUTES") || 30) * MINUTE;
  }

  moveTo(state: RuntimeState, reason: string | null = null): void {
    this.database.run("UPDATE runtime SET state = ?, reason = ?, active_at = ?", state, reason, Date.now());
    this.changes.wake();
  }

  /** Starts the idle time anew. */
  touch(): void {
    this.database.run("UPDATE runtime SET active_at = ?", Date.now());
  }

  setAuthor(author: ChangeAuthor): void {
    const { lease } = this.get();
    if (lease) this.setLease({ ...lease, author });
  }

  setLease(next: RuntimeLease | undefined): void {
    this.database.run("UPDATE runtime SET lease = ?", next ? JSON.stringify(next) : null);
  }

  isRepeat(kind: RuntimeCommand, id: string): boolean {
    return this.database.has("SELECT 1 FROM runtime_operations WHERE kind = ? AND id = ?", kind, id);
  }

  remember(kind: RuntimeCommand, id: string): void {
    this.database.run("INSERT OR IGNORE INTO runtime_operations VALUES (?, ?)", kind, id);
  }

  /** Stores the operationId of the latest start, stop or resume, and whether jobs are held back. */
  setOperation(id: string, holdsJobs: boolean): void {
    this.database.run("UPDATE runtime SET operation_id = ?, holds_jobs = ?", id, Number(holdsJobs));
  }

  requireRunning(): void {
    const { state } = this.get();
    if (state === "running") return;
    const advice =
      state === "starting"
        ? "Wait until runtime.status says running"
        : `Start it with runtime.start${state === "stopped" ? " or runtime.resume" : ""}`;
    const condition = { none: "has not been started", failed: "has failed" }[String(state)] ?? `is ${state}`;
    throw new CallError("RUNTIME_NOT_RUNNING", `This project's runtime ${condition}. ${advice}.`, { state });
  }

  requireNotStopped(): void {
    if (!this.get().holdsJobs) return;
    throw new CallError(
      "PROJECT_STOPPED",
      "runtime.stop is in force, so this project takes no jobs. Call runtime.resume or runtime.start first.",
    );
  }

  clear(): void {
    this.database.run(
      "DELETE FROM runtime; INSERT INTO runtime DEFAULT VALUES; DELETE FROM runtime_operations",
    );
    this.changes.wake();
  }
}
