import { CallError } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import { fileName } from "../../base/paths.ts";
import { clip } from "../../base/text.ts";
import type { FileListSource } from "../file-list.ts";

export const isCorePath = (path: string): boolean => path.endsWith(".core");
export const isBenderPath = (path: string): boolean => fileName(path) === "Bender.yml";

/** What the readers of manifests need of a project. */
export interface ManifestSource extends FileListSource {
  /** The paths that start with a text, in order. */
  paths(prefix: string): string[];
  /** The submodules whose files the project lacks. */
  missingSubmodules(): string[];
}

export const mistakeIn = (path: string, line: number, message: string): CallError =>
  new CallError("INVALID_ARGUMENT", `${clip(path, 200)}:${line}: ${message}`, { path, line });

/** The result of a reading, or the error that the user would get. */
export function attempt<T>(read: () => T): T | CallError {
  try {
    return read();
  } catch (error) {
    if (error instanceof CallError) return error;
    throw error;
  }
}

export function* attemptWork<T>(work: Work<T>): Work<T | CallError> {
  try {
    return yield* work;
  } catch (error) {
    if (error instanceof CallError) return error;
    throw error;
  }
}
