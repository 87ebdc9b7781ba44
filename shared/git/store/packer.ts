import { SECOND } from "../../base/limits.ts";
import { logFault } from "../../base/log.ts";
import { pacer } from "../../base/pacer.ts";
import type { Timers } from "../../storage/timers.ts";
import type { Pass } from "./packing.ts";

/** A step packs one object, or 64 KiB of a large one. The steps after a call are enough for an everyday commit. */
const STEPS_AFTER_CALL = 200;
const STEPS_ON_TIMER = 5000;
const TIMER_DELAY = 5 * SECOND;
const WAIT = SECOND;

/** Decides when history is packed: a little before the call that added to it answers, and the rest on a timer. */
export class Packer {
  readonly #timers: Pick<Timers<"packHistory">, "schedule">;
  readonly #begin: () => Pass;
  #pass: Pass | undefined;
  #isRunning = false;
  #isWanted = false;

  constructor(timers: Pick<Timers<"packHistory">, "schedule">, begin: () => Pass) {
    this.#timers = timers;
    this.#begin = begin;
  }

  /** Asks for packing. Call it in the transaction that adds an object. */
  want(): void {
    this.#isWanted = true;
    this.#timers.schedule("packHistory", Date.now() + TIMER_DELAY);
  }

  /** Packs a little after a call. A fault is only logged, since the call has already succeeded. */
  afterCall(): Promise<void> | undefined {
    if (!this.#isWanted || this.#isRunning) return undefined;
    return this.#run(STEPS_AFTER_CALL).catch((error: unknown) => logFault(error, { task: "packHistory" }));
  }

  async onTimer(): Promise<void> {
    if (this.#isRunning) this.#timers.schedule("packHistory", Date.now() + WAIT);
    else await this.#run(STEPS_ON_TIMER);
  }

  /** Drops the pass that is under way. Call it before the objects are erased. */
  stop(): void {
    this.#pass?.return();
    this.#pass = undefined;
  }

  async #run(steps: number): Promise<void> {
    const pass = (this.#pass ??= this.#begin());
    const pace = pacer();
    [this.#isRunning, this.#isWanted] = [true, false];
    try {
      for (let step; !(step = pass.next()).done;) {
        if (step.value === "wait") return this.#timers.schedule("packHistory", Date.now() + WAIT);
        if (--steps < 0 && step.value === "rest") return this.#timers.schedule("packHistory", Date.now());
        const pause = pace();
        if (pause) await pause;
      }
      this.#pass = undefined;
    } catch (error) {
      this.#pass = undefined;
      throw error;
    } finally {
      this.#isRunning = false;
    }
  }
}
