// What the terminal tools ask of a running runtime.
import { Buffer } from "node:buffer";
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { KiB, SECOND } from "../base/limits.ts";
import { fitText, takeFitting } from "../base/response-budget.ts";
import { formatCount } from "../base/text.ts";
import type { InWorkspace } from "../call/action.ts";
import type { ExternalChange } from "../call/receipts.ts";
import { authorOf } from "../changes/author.ts";
import type { RuntimeModules } from "./feature.ts";
import type { ShellAuthor } from "./protocol.ts";

/** For bringing the folder up to date before an input, and for saving after it. */
const SYNC_TIME = 30 * SECOND;
const CHUNK_BYTES = 12 * KiB;
const OUTPUT_BUDGET = 84 * KiB;

type Context = InWorkspace<RuntimeModules>;
type Size = { cols: number; rows: number };

/** For a request that leaves nothing behind when it fails, even if the runner never answered. */
const notApplied = (error: unknown) =>
  error instanceof CallError ? CallError.from({ ...error.failure, applied: "no" }) : error;

function terminalOf({ workspace, principal }: Context, terminalId: string, needed: "open" | "readable") {
  workspace.runtimeRecord.requireRunning();
  return workspace.terminals.own(principal.connectionId, terminalId, needed);
}

export async function openTerminal(request: Size & { name: string }, { workspace, principal }: Context) {
  const { runtimeRecord, runtime, terminals, journal } = workspace;
  runtimeRecord.requireRunning();
  const terminalId = terminals.add(principal.connectionId, request);
  runtimeRecord.touch();
  const close = () => {
    terminals.close(terminalId);
    void runtime.syncTerminals();
  };
  try {
    const author = { connectionId: principal.connectionId, tool: "terminals.open" } as const;
    const sent = { ...request, terminalId, latest: journal.latest(), author };
    await runtime.link.peer.call("open", sent, SYNC_TIME);
    return { terminalId, close };
  } catch (error) {
    close();
    throw notApplied(error);
  }
}

export function closeTerminal(terminalId: string, context: Context): void {
  const { terminals, runtime } = context.workspace;
  terminalOf(context, terminalId, "readable");
  terminals.close(terminalId);
  void runtime.syncTerminals();
}

export async function resizeTerminal(request: Size & { terminalId: string }, context: Context) {
  terminalOf(context, request.terminalId, "open");
  context.workspace.runtimeRecord.touch();
  await context.workspace.runtime.link.peer.call("resize", request, SYNC_TIME);
}

export async function readTerminal(
  { terminalId, waitSeconds }: { terminalId: string; waitSeconds: number },
  context: Context,
) {
  const { workspace, cursor } = context;
  terminalOf(context, terminalId, "readable");
  const request = { terminalId, waitSeconds, position: cursor.position(z.int()) ?? 0 };
  const { content, position, notices, ...rest } = await workspace.runtime.link.peer
    .call("read", request, waitSeconds * SECOND + SYNC_TIME)
    .catch((error: unknown) => {
      terminalOf(context, terminalId, "readable");
      throw notApplied(error);
    });
  const bytes = Buffer.from(content, "base64");
  const chunks = [];
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES)
    chunks.push(bytes.toString("base64", start, start + CHUNK_BYTES));
  return { chunks, nextCursor: cursor.seal(position), ...rest, ...(notices.length > 0 && { notices }) };
}

/** Sends input once. A repeat with the same operationId is sent only if the runner refused the first. */
async function atMostOnce<T>(
  { workspace, principal }: Context,
  tool: ShellAuthor["tool"],
  externalChange: ExternalChange,
  advice: string,
  send: (common: { latest: number; author: ShellAuthor }) => Promise<T>,
) {
  externalChange.begin();
  workspace.runtimeRecord.setAuthor(authorOf(principal, tool));
  workspace.runtimeRecord.touch();
  try {
    const author = { connectionId: principal.connectionId, tool };
    return await workspace.runtime.input(author, () => send({ latest: workspace.journal.latest(), author }));
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    if (error.failure.applied === "maybe")
      throw CallError.from({ ...error.failure, message: `${error.message} ${advice}` });
    externalChange.withdraw();
    throw error;
  }
}

export async function writeTerminal(
  request: { terminalId: string; input: string },
  context: Context,
  externalChange: ExternalChange,
) {
  terminalOf(context, request.terminalId, "open");
  const advice =
    "The input may have been typed: read the terminal, and do not send it again under a new operationId before you have.";
  await atMostOnce(context, "terminals.write", externalChange, advice, (common) =>
    context.workspace.runtime.link.peer.call("write", { ...request, ...common }, SYNC_TIME),
  );
}

export async function runInRuntime(
  request: { command: string; timeoutSeconds: number },
  context: Context,
  externalChange: ExternalChange,
) {
  const { runtimeRecord, runtime } = context.workspace;
  runtimeRecord.requireRunning();
  const advice = "The command may have run: look at the files before you run it under a new operationId.";
  const answer = await atMostOnce(context, "terminals.run", externalChange, advice, (common) =>
    runtime.link.peer.call("run", { ...request, ...common }, request.timeoutSeconds * SECOND + 2 * SYNC_TIME),
  );
  const { start, end, changedFiles, unsaved, unsavedCount = unsaved.length, notices, ...ended } = answer;
  return {
    ...ended,
    ...fitOutput(start, end, ended.outputBytes),
    changedFiles: takeFitting(changedFiles, 200, 16 * KiB).taken,
    ...(unsaved.length > 0 && { unsaved: takeFitting(unsaved, 20, 12 * KiB).taken, unsavedCount }),
    ...(notices.length > 0 && { notices }),
  };
}

const reversed = (text: string) => Array.from(text).toReversed().join("");

/** Escaping can make text six times as long. Then the middle goes, since the end explains a failure. */
function fitOutput(start: string, end: string, outputBytes: number) {
  if (!end && fitText(start, OUTPUT_BUDGET) === start) return { output: start, outputTruncated: false };
  const first = fitText(start, OUTPUT_BUDGET / 3);
  const last = reversed(fitText(reversed(end || start.slice(first.length)), (OUTPUT_BUDGET * 2) / 3));
  const gap = `\n[… ${formatCount(outputBytes)} bytes in all. Send the output to a file to keep it. …]\n`;
  return { output: first + gap + last, outputTruncated: true };
}
