import { availableParallelism } from "node:os";

/** Each job may hold a gigabyte of files in memory, and a Verilator build uses several cores itself. */
export const DEFAULT_SLOTS = Math.min(availableParallelism(), 4);

/** Runs up to `count` jobs at once. Any more wait their turn. */
export class Slots {
  readonly count: number;
  readonly #jobs = new Set<Promise<void>>();
  readonly #waiting: (() => void)[] = [];

  constructor(count: number) {
    this.count = count;
  }

  /** The jobs that run or wait. */
  get taken(): number {
    return this.#jobs.size;
  }

  /** Resolves once the job's slot is free again. `job` must not reject. */
  run(job: () => Promise<void>): Promise<void> {
    const turn = new Promise<void>((start) =>
      this.taken < this.count ? start() : this.#waiting.push(start),
    );
    const ended = turn.then(job).finally(() => {
      this.#jobs.delete(ended);
      this.#waiting.shift()?.();
    });
    this.#jobs.add(ended);
    return ended;
  }

  async allEnded(): Promise<void> {
    await Promise.all(this.#jobs);
  }
}
