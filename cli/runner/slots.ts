import { availableParallelism } from "node:os";

/** Each job may hold a gigabyte of files in memory, and a Verilator build uses several cores itself. */
export const DEFAULT_SLOTS = Math.min(availableParallelism(), 4);

/** Runs up to `count` jobs at once. Any more wait their turn. */
export class Slots {
  readonly count: number;
  readonly #jobs = new Set<Promise<void>>();
  readonly #waiting: (() => void)[] = [];
  readonly #onVacated: () => void;
  #taken = 0;

  constructor(count: number, onVacated = () => {}) {
    this.count = count;
    this.#onVacated = onVacated;
  }

  /** The jobs that hold a slot or wait for one. */
  get taken(): number {
    return this.#taken;
  }

  /** A job holds its slot until it ends or calls `vacate`. It must not reject. */
  run(job: (vacate: () => void) => Promise<void>): Promise<void> {
    const turn = new Promise<void>((start) =>
      this.#taken++ < this.count ? start() : this.#waiting.push(start),
    );
    let isHeld = true;
    const vacate = () => {
      if (!isHeld) return;
      isHeld = false;
      this.#taken--;
      this.#waiting.shift()?.();
      this.#onVacated();
    };
    const ended = turn
      .then(() => job(vacate))
      .finally(() => {
        this.#jobs.delete(ended);
        vacate();
      });
    this.#jobs.add(ended);
    return ended;
  }

  async allEnded(): Promise<void> {
    await Promise.all(this.#jobs);
  }
}
