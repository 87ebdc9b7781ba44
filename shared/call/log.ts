// The log: one line of JSON for each call. It holds IDs and codes, never an argument or a message.
import type { Failure } from "../base/errors.ts";
import type { Env } from "./env.ts";

export interface LoggedCall {
  requestId: string;
  organizationId?: string;
  projectId?: string;
  /** The action's name, or the first one's for a longer call. Absent if the request named no known action. */
  action?: string;
}

export interface LogContext {
  env: Env;
  /** Absent in a Durable Object, which makes too few calls to need buffering. */
  executionCtx?: { waitUntil(work: Promise<unknown>): void };
}

const BUFFER_MS = 20;
const buffered: string[] = [];
let writtenAt = 0;

export function logCall(
  { env, executionCtx }: LogContext,
  call: LoggedCall,
  startedAt: number,
  failure?: Failure,
): void {
  if (env.BONDPAD_LOG === "faults") return;
  const now = new Date();
  const outcome = failure?.code ?? "ok";
  const ms = now.getTime() - startedAt;
  buffered.push(JSON.stringify({ level: "info", time: now, ...call, outcome, ms }));
  // Waking the log's reader for each line costs a busy server 8% of its calls.
  const isBusy = now.getTime() - writtenAt < BUFFER_MS;
  if (env.BONDPAD_LOG !== "buffered" || !isBusy || !executionCtx) writeBuffered();
  else if (buffered.length === 1)
    executionCtx.waitUntil(new Promise((resolve) => setTimeout(resolve, BUFFER_MS)).then(writeBuffered));
}

function writeBuffered(): void {
  writtenAt = Date.now();
  if (buffered.length > 0) console.log(buffered.splice(0).join("\n"));
}
