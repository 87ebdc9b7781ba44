// What a workspace and the runner of its runtime ask of each other, over a WebSocket of their own.
// The first release has no optional field but `keptAs`, `running` and `exitCode`, and no `standing`.
import { z } from "zod";
import { KiB, MiB } from "../base/limits.ts";
import { MAX_PATH_BYTES } from "../base/paths.ts";
import { FILE_MODES } from "../files/files.ts";

export const RUNTIME_ROUTE = "/runner/runtime";
/** The action that admits a runner to that route. */
export const JOIN_RUNTIME = "runner.runtime.join";
/** The close code after which a runner wipes the folder. */
export const LEASE_ENDED = 4410;

/** The most content in one message, unless a single file is larger. */
export const BATCH_BYTES = 2 * MiB;
export const BATCH_FILES = 500;
export const MAX_UNSAVED = 100;
/** The most output in one read. Twice this much, in base64, fits a response. */
export const MAX_READ_BYTES = 42 * KiB;
export const MAX_RUN_OUTPUT = 24 * KiB;

const path = z.string().max(MAX_PATH_BYTES);
const mode = z.enum(FILE_MODES);
/** A file with its content in base64, or null for a path that holds no file. */
const file = z.object({ mode, content: z.string() }).nullable();
const nothing = z.object({});

export const unsavedFile = z.object({
  path,
  reason: z.enum([
    "conflict",
    "too_large",
    "link_outside",
    "unreadable",
    "invalid_path",
    "refused",
    "not_written",
    "writing",
    "incomplete",
    "ignored",
    "replaced",
  ]),
  message: z.string().max(500),
  /** For a conflict: the path at which the shell's version now is. */
  keptAs: z
    .string()
    .max(2 * MAX_PATH_BYTES)
    .optional(),
  /** Set if the file was saved but may be wrong: the saved version that this entry is about. */
  version: z.string().max(64).optional(),
});
export type UnsavedFile = z.output<typeof unsavedFile>;

/** On whose behalf a shell runs: a connection, and the tool that it must still be allowed. */
const author = z.object({
  connectionId: z.string().max(200),
  tool: z.enum(["terminals.run", "terminals.open", "terminals.write"]),
});
export type ShellAuthor = z.output<typeof author>;
export const authorKey = ({ connectionId, tool }: ShellAuthor): string => `${tool} ${connectionId}`;
const authors = z.array(author).max(BATCH_FILES);

const shellChange = z.object({
  path,
  /** The saved file that the folder held before the change. */
  base: z.object({ version: z.string(), mode }).nullable(),
  file,
  /** In place of `file`: an earlier saved version, to take back a part. */
  backTo: z.object({ version: z.string(), mode }).optional(),
});
export type ShellChange = z.output<typeof shellChange>;

export const GATEWAY_METHODS = {
  /** The saved files that changed after a position in the journal, and those asked for `again`. */
  pull: {
    input: z.object({ after: z.int(), again: z.array(path).max(BATCH_FILES) }),
    output: z.object({
      files: z.array(z.object({ path, file })),
      position: z.int(),
      more: z.boolean(),
      knowsAuthors: z.boolean().optional(),
    }),
  },
  /**
   * Whatever is not listed as a conflict or as refused is saved, as the work of the first in `by`. If any of those
   * is `denied`, nothing is. Saves with the same `unit` are undone together.
   */
  save: {
    input: z.object({
      changes: z.array(shellChange).max(BATCH_FILES),
      by: authors.optional(),
      unit: z.uuid().optional(),
    }),
    output: z.object({ conflicts: z.array(path), refused: z.array(unsavedFile), denied: authors.optional() }),
  },
  standing: { input: z.object({ by: authors }), output: z.object({ denied: authors }) },
  report: {
    input: z.object({ unsaved: z.array(unsavedFile).max(MAX_UNSAVED), unsavedCount: z.int().optional() }),
    output: nothing,
  },
  ready: { input: nothing, output: nothing },
  exited: { input: z.object({ terminalId: z.string(), exitCode: z.int() }), output: nothing },
  fail: { input: z.object({ reason: z.string().max(500) }), output: nothing },
};

const terminalId = z.string();
const size = { cols: z.int(), rows: z.int() };
/** The journal's latest position, which the folder must reach before any input is sent. */
const latest = z.int();
const notices = z.array(z.string().max(300)).max(5);

export const RUNNER_METHODS = {
  /** Closes every terminal but these. A runtime that is `running` does not make way for another. */
  keepOnly: {
    input: z.object({ terminalIds: z.array(terminalId), running: z.boolean().optional() }),
    output: z.object({ checksAccess: z.boolean().optional() }),
  },
  stop: {
    input: nothing,
    output: z.object({
      ignored: z
        .array(z.string().max(2 * MAX_PATH_BYTES))
        .max(MAX_UNSAVED)
        .optional(),
      ignoredCount: z.int().optional(),
    }),
  },
  open: { input: z.object({ latest, terminalId, ...size, author: author.optional() }), output: nothing },
  write: {
    input: z.object({ latest, terminalId, input: z.string(), author: author.optional() }),
    output: nothing,
  },
  resize: { input: z.object({ terminalId, ...size }), output: nothing },
  read: {
    input: z.object({ terminalId, position: z.int(), waitSeconds: z.number() }),
    output: z.object({
      content: z.base64().max((MAX_READ_BYTES * 4) / 3),
      position: z.int(),
      hasMore: z.boolean(),
      truncated: z.boolean(),
      exitCode: z.int().optional(),
      notices,
    }),
  },
  run: {
    input: z.object({ latest, command: z.string(), timeoutSeconds: z.number(), author: author.optional() }),
    output: z.object({
      exitCode: z.int().nullable(),
      timedOut: z.boolean(),
      /** The output's start, and its end if something between them is left out. */
      start: z.string().max(MAX_RUN_OUTPUT),
      end: z.string().max(MAX_RUN_OUTPUT),
      outputBytes: z.int(),
      changedFiles: z.array(path).max(BATCH_FILES),
      changedCount: z.int(),
      unsaved: z.array(unsavedFile).max(MAX_UNSAVED),
      unsavedCount: z.int().optional(),
      notices,
    }),
  },
};
