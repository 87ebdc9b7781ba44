// Tells whether a shell's change was made without sight of the version that a tool saved.
import { crc32 } from "node:zlib";
import type { Job } from "./activity.ts";
import type { Content } from "./folder.ts";

const SAMPLE = 32;

interface Arrival {
  /** Those that were running when it came, and may have read the version before. */
  jobs: Job[];
  /** Checksums of some of the lines that it brought, took away and left. */
  added: number[];
  removed: number[];
  kept: number[];
}

function linesOf(content: Content | undefined): Set<number> {
  const lines = content?.bytes.toString("latin1").split("\n") ?? [];
  return new Set(lines.filter((line) => line.trim() !== "").map((line) => crc32(line)));
}

function sample(lines: Set<number>): number[] {
  const step = Math.ceil(lines.size / SAMPLE);
  return [...lines].filter((_, at) => at % step === 0);
}

export class Arrivals {
  readonly #arrivals = new Map<string, Arrival>();

  note(path: string, old: Content | undefined, fresh: Content | undefined, jobs: Job[]): void {
    if (!old && jobs.length === 0) return void this.#arrivals.delete(path);
    const [before, after] = [linesOf(old), linesOf(fresh)];
    this.#arrivals.set(path, {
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
  judge(path: string, file: Content | undefined, writers: Set<Job>): "unseen" | "reverted" | undefined {
    const arrival = this.#arrivals.get(path);
    if (!arrival) return undefined;
    const { jobs, added, removed, kept } = arrival;
    const lines = linesOf(file);
    const has = (line: number) => lines.has(line);
    const isTelling = file !== undefined && added.length + removed.length > 0;
    if (isTelling && added.every(has) && !removed.some(has)) return undefined;
    if (jobs.some((job) => writers.has(job))) return "unseen";
    const isOld = !added.some(has) && removed.every(has) && (removed.length > 0 || kept.some(has));
    return isTelling && isOld ? "reverted" : undefined;
  }

  /** A shell's change is saved on top of it. Only a program that still runs can have missed both. */
  superseded(path: string): void {
    if (this.#arrivals.get(path)?.jobs.every(({ hasEnded }) => hasEnded)) this.#arrivals.delete(path);
  }
}
