// File system helpers for folders that someone else may be changing.
import { randomUUID } from "node:crypto";
import { closeSync, constants, openSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode } from "./errors.ts";

/** Gives undefined where the system refuses, as for a file or process that is gone or unreadable. */
export function ifPossible<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (!errorCode(error)) throw error;
    return undefined;
  }
}

/** Opens a file for reading. It follows no link, and does not block if the file has become a pipe. */
export function withOpenFile<T>(location: string, use: (descriptor: number) => T): T {
  const descriptor = openSync(location, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Has `write` make a draft, and renames it into place. A reader never sees a part, and no link is followed. */
export function replaceFile(location: string, write: (draft: string) => void): void {
  const draft = join(dirname(location), `.bondpad-${randomUUID()}.tmp`);
  try {
    write(draft);
    renameSync(draft, location);
  } catch (error) {
    ifPossible(() => rmSync(draft, { force: true }));
    throw error;
  }
}

export const parentOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
