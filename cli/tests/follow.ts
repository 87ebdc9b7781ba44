// Starting a run, showing how far it has come, and cancelling it on Ctrl-C.
import { randomUUID } from "node:crypto";
import { constants } from "node:os";
import { SECOND } from "../../shared/base/limits.ts";
import { clip } from "../../shared/base/text.ts";
import { runReport, withAllResults } from "../../shared/tests/overall.ts";
import type { RunReport } from "../../shared/tests/report.ts";
import type { RunRequest } from "../../shared/tests/start-run.ts";
import { tallyOf } from "../../shared/tests/tally.ts";
import { errorMessage } from "../base/errors.ts";
import { count, printable, say, showStatus } from "../base/terminal.ts";
import type { Subject } from "./subject.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const TIME_TO_CANCEL = 15 * SECOND;
const MAX_NAMED = 2;

export async function runToEnd(subject: Subject, request: RunRequest): Promise<RunReport> {
  const starting = subject
    .call("tests.run", { ...request, operationId: randomUUID(), waitSeconds: 0 })
    .then((reply) => runReport.parse(reply));
  let leaving: Promise<never> | undefined;
  // npm and the launcher pass a signal on, so one Ctrl-C can arrive several times.
  const interrupt = (signal: NodeJS.Signals) => void (leaving ??= cancelAndExit(subject, starting, signal));
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await follow(subject, await starting);
  } finally {
    await leaving;
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

async function follow(subject: Subject, started: RunReport): Promise<RunReport> {
  const { runId, credits } = started;
  if (credits > 0) say(`Run ${runId} costs up to ${count(credits, "credit")}.`);
  const waitSeconds = process.stderr.isTTY ? 1 : 5;
  let run = started;
  while (run.state === "running") {
    showStatus(progressOf(run));
    run = runReport.parse(await subject.call("tests.result", { runId, waitSeconds }));
  }
  showStatus("");
  return withAllResults(run, (args) => subject.call("tests.result", args));
}

/** Names the last targets, since one that hangs can hold a run for its whole time limit. */
export function progressOf({ counts, results }: Pick<RunReport, "counts" | "results">): string {
  const awaited = results
    .filter(({ outcome }) => outcome === "pending")
    .map(({ target }) => clip(target, 30));
  const areFew = counts.pending <= MAX_NAMED && awaited.length > 0;
  return printable(`${tallyOf(counts)}…${areFew ? ` Waiting for ${awaited.join(", ")}` : ""}`);
}

async function cancelAndExit(
  subject: Subject,
  starting: Promise<RunReport>,
  signal: NodeJS.Signals,
): Promise<never> {
  const status = 128 + constants.signals[signal];
  function giveUp(cause: string): never {
    say(`bondpad: some jobs may still be running. ${cause}`);
    process.exit(status);
  }
  setTimeout(() => giveUp("Cancelling them took too long."), TIME_TO_CANCEL);
  try {
    const cancelled = await cancelJobs(subject, (await starting).runId);
    await subject.close();
    say(`Stopped, and cancelled ${count(cancelled, "job")}.`);
  } catch (error) {
    giveUp(errorMessage(error));
  }
  process.exit(status);
}

/** A `cached` job that is still live belongs to another run, and goes on. */
async function cancelJobs(subject: Subject, runId: string): Promise<number> {
  const callResult = (args: object) => subject.call("tests.result", { runId, waitSeconds: 0, ...args });
  const cancelled = new Set<string>();
  for (;;) {
    const { results } = await withAllResults(runReport.parse(await callResult({})), callResult);
    const live = results
      .flatMap(({ outcome, cached, jobId, beforeJobId }) => [
        outcome === "pending" && !cached ? jobId : null,
        beforeJobId,
      ])
      .flatMap((jobId) => (jobId && !cancelled.has(jobId) ? [jobId] : []));
    if (live.length === 0) return cancelled.size;
    // The last in the queue goes first, so that a freed runner does not start it.
    for (const jobId of live.toReversed()) {
      await subject.call("jobs.cancel", { jobId });
      cancelled.add(jobId);
    }
  }
}
