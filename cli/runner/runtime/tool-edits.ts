// Tells whether a shell's change was made without sight of the version that a tool saved.
import { crc32 } from "node:zlib";
import type { ShellJob } from "./activity.ts";
import type { FileContent } from "./folder.ts";

const SAMPLE = 32;

interface ToolEdit {
  /** The jobs that were running when the edit arrived, and may have read the version before. */
  jobs: ShellJob[];
  /** Checksums of some of the lines that it brought, took away and left. */
  added: number[];
  removed: number[];
  kept: number[];
}

function linesOf(content: FileContent | undefined): Set<number> {
  const lines = content?.bytes.toString("latin1").split("\n") ?? [];
  return new Set(lines.filter((line) => line.trim() !== "").map((line) => crc32(line)));
}

function sample(lines: Set<number>): number[] {
  const stride = Math.ceil(lines.size / SAMPLE);
  return [...lines].filter((_, at) => at % stride === 0);
}

export class ToolEdits {
  readonly #edits = new Map<string, ToolEdit>();

  note(path: string, old: FileContent | undefined, fresh: FileContent | undefined, jobs: ShellJob[]): void {
    if (!old && jobs.length === 0) return void this.#edits.delete(path);
    const [before, after] = [linesOf(old), linesOf(fresh)];
    this.#edits.set(path, {
      jobs,
      added: sample(after.difference(before)),
      removed: sample(before.difference(after)),
      kept: sample(before.intersection(after)),
    });
  }

  /**
   * `unseen`: a program from before the tool's version may have written it, and it lacks the tool's change.
   * `reverted`: a later program wrote it, which may be meant, but it looks like an edit of the version before.
   */
  judge(
    path: string,
    file: FileContent | undefined,
    writers: Set<ShellJob>,
  ): "unseen" | "reverted" | undefined {
    const edit = this.#edits.get(path);
    if (!edit) return undefined;
    const { jobs, added, removed, kept } = edit;
    const lines = linesOf(file);
    const has = (line: number) => lines.has(line);
    const isTelling = file !== undefined && added.length + removed.length > 0;
    if (isTelling && added.every(has) && !removed.some(has)) return undefined;
    if (jobs.some((job) => writers.has(job))) return "unseen";
    const isOld = !added.some(has) && removed.every(has) && (removed.length > 0 || kept.some(has));
    return isTelling && isOld ? "reverted" : undefined;
  }

  /** Call this when a shell's change is saved over the edit. Only a program that still runs can have missed both. */
  superseded(path: string): void {
    if (this.#edits.get(path)?.jobs.every(({ hasEnded }) => hasEnded)) this.#edits.delete(path);
  }
}
