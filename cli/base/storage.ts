// The program's own files: where they are, and how they are kept private and whole.
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type * as z from "zod/mini";
import { CliError } from "./errors.ts";
import { tryParseJson } from "./json.ts";

/** A folder that holds a file of this name is never pushed, or pulled into, wherever it lies. */
export const PRIVATE_MARKER = ".bondpad-private";

export function defaultDataFolder(): string {
  return join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "bondpad");
}

export function stateFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "bondpad");
}

export function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  chmodSync(folder, 0o700);
  writeFileSync(join(folder, PRIVATE_MARKER), "");
}

/** The files of a folder that `writeJson` wrote, the latest first. */
export function jsonFilesByAge(folder: string): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder)
    .filter((name) => name.endsWith(".json"))
    .map((name) => join(folder, name))
    .map((file) => ({ file, time: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .map(({ file }) => file);
}

export function readJson<T>(file: string, schema: z.ZodMiniType<T>): T | undefined {
  if (!existsSync(file)) return undefined;
  const parsed = schema.safeParse(tryParseJson(readFileSync(file, "utf8")));
  if (!parsed.success) throw new CliError(`${file} is damaged. Restore it from a backup, or delete it.`);
  return parsed.data;
}

/** Replaces a file atomically, so that a crash leaves either the old content or the new. */
export function writeJson(file: string, value: unknown): void {
  const draft = `${file}.${process.pid}.tmp`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, JSON.stringify(value), { mode: 0o600, flush: true });
  renameSync(draft, file);
}
