import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { KiB } from "../base/limits.ts";
import { PAGE_BUDGET, takeFitting, wireCost } from "../base/response-budget.ts";
import { offsetPage } from "../call/paging.ts";
import type { Diagnostics } from "../diagnostics/diagnostics.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import { isLive, type Job } from "./jobs.ts";
import { anyReport } from "./kinds/index.ts";
import {
  jobDiagnostic,
  type JobDiagnostic,
  MAX_DIAGNOSTICS,
  verdict,
  type Verdict,
} from "./protocol/plan.ts";

export const rankedDiagnostic = jobDiagnostic.extend({ new: z.boolean() });
const stored = verdict.extend({ diagnostics: z.array(rankedDiagnostic) });

const PAGE_SIZE = 50;
/** A result is one stored row. `takeFitting` counts each byte twice. */
const ROW_BUDGET = 2048 * KiB;
/** One noisy job must not push everything else out of the project's history. */
const MAX_IN_HISTORY = 100;
const MAX_EARLIER_JOBS = 5;

/** Lines move with every edit, so they do not make a diagnostic another one. */
const identityOf = ({ severity, code, path, message }: JobDiagnostic) =>
  JSON.stringify([severity, code, path, message]);

/** What finished jobs found. */
export class Results extends Tables {
  readonly #history: Diagnostics;

  constructor(database: Database, history: Diagnostics) {
    super(database);
    this.#history = history;
  }

  /** `notes` tell how the sources were chosen. */
  save(job: Job, found: Verdict, notes: JobDiagnostic[]): void {
    const known = this.#knownDiagnostics(job);
    // With nothing to compare with, no warning can be called new.
    const isUnseen = (diagnostic: JobDiagnostic) =>
      known ? !known.has(identityOf(diagnostic)) : diagnostic.severity === "error";
    const rank = ({ severity, new: isNew }: z.output<typeof rankedDiagnostic>) =>
      (severity === "error" ? 0 : 2) + Number(!isNew);
    const [errors, others] = [true, false].map((wanted) =>
      found.diagnostics.filter(({ severity }) => (severity === "error") === wanted),
    );
    const ranked = [
      ...(errors ?? []),
      ...notes.filter(isNotable),
      ...(others ?? []),
      ...notes.filter((note) => !isNotable(note)),
    ]
      .map((diagnostic) => ({ ...diagnostic, new: isUnseen(diagnostic) }))
      .toSorted((a, b) => rank(a) - rank(b));
    const diagnostics = takeFitting(ranked, MAX_DIAGNOSTICS, ROW_BUDGET).taken;
    this.database.run(
      "INSERT INTO job_results VALUES (?, ?)",
      job.number,
      JSON.stringify({ ...found, diagnostics }),
    );

    const time = new Date().toISOString();
    const records = diagnostics.slice(0, MAX_IN_HISTORY).map(({ severity, code, message, path, line }) => ({
      id: crypto.randomUUID(),
      time,
      severity,
      source: job.engine,
      code,
      message,
      path: path ?? undefined,
      line: line ?? undefined,
    }));
    // The history shows the last to arrive first.
    this.#history.append(records.toReversed(), job.jobId);
  }

  /** Undefined for a job that no runner finished. */
  find(job: Job) {
    const row = this.database.find<{ json: string }>(
      "SELECT json FROM job_results WHERE job = ?",
      job.number,
    );
    return row && stored.parse(JSON.parse(row.json));
  }

  page(job: Job, offset: number) {
    requireEnded(job);
    const saved = this.find(job);
    const diagnostics = saved?.diagnostics ?? [];
    const once = offset === 0 &&
      saved && {
        ...anyReport.parse(saved),
        logEnd: saved.logEnd,
        failureLines: saved.failureLines,
        failureTime: saved.failureTime,
      };
    const room = Math.min(48 * KiB, PAGE_BUDGET - wireCost([job, once]));
    const { entries, ...position } = offsetPage(diagnostics, offset, PAGE_SIZE, room);
    return {
      diagnostics: entries,
      totalDiagnostics: diagnostics.length,
      ...position,
      ...once,
    };
  }

  /**
   * The diagnostics of the last job with the same kind, top and engine. Another engine words everything differently.
   * A job that had errors may have stopped before its warnings, and one of another commit had other files, so
   * then the job before it counts too.
   */
  #knownDiagnostics({ top, operation, engine, commitId }: Job): Set<string> | undefined {
    const earlier = this.database.all<{ json: string; commitId: string | null }>(
      `SELECT json, commit_id AS commitId FROM job_results JOIN jobs ON number = job
       WHERE top = ? AND operation = ? AND engine = ? AND state = 'succeeded' ORDER BY ended_at DESC, number DESC LIMIT ?`,
      top,
      operation,
      engine,
      MAX_EARLIER_JOBS,
    );
    if (earlier.length === 0) return undefined;
    const known = new Set<string>();
    for (const [index, row] of earlier.entries()) {
      const { diagnostics } = stored.parse(JSON.parse(row.json));
      // An error that was mended is new when it comes back.
      for (const each of diagnostics)
        if (index === 0 || each.severity !== "error") known.add(identityOf(each));
      if (row.commitId === commitId && diagnostics.every(({ severity }) => severity !== "error")) break;
    }
    return known;
  }
}

const isNotable = ({ severity }: JobDiagnostic) => severity !== "info";

export function requireEnded(job: Job): void {
  if (!isLive(job)) return;
  throw new CallError(
    "JOB_NOT_READY",
    `This job is still ${job.state}. Wait for it with jobs.result and waitSeconds.`,
    { state: job.state },
  );
}
