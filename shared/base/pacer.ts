// All projects share one thread, so long work pauses to let the others' requests through.
import { types } from "node:util";

/**
 * Work that may be paused at each `yield`, which costs about 100 ns. Yield at least every few
 * milliseconds: after a file, a commit or some thousand lines. A caller goes on with `yield*`.
 */
export type Work<T> = Generator<void, T, void>;

export type ResultOf<Start> = Start extends (...args: never[]) => Work<infer Result> ? Result : never;

const SLICE_MILLISECONDS = 20;
/** On Cloudflare the clock stands still during computation, so there a count ends a slice. */
const STEPS_IN_SLICE = 200;
/** A request is answered in several turns of the event loop, so a slice that overran is followed by more. */
const MAX_TURNS = 8;

/** Runs a pause, and may keep events from reaching the Durable Object meanwhile. */
export type Hold = (pause: () => Promise<void>) => Promise<void>;

let clockRuns: boolean | undefined;

/** Whether `Date.now()` moves during computation. If it does, that shows within a millisecond. */
function clockAdvances(): boolean {
  const start = Date.now();
  for (let poll = 0; poll < 200_000; poll++) if (Date.now() !== start) return true;
  return false;
}

/** Gives the function that a long async loop awaits at each step. Its object's other calls run meanwhile. */
export function pacer(hold: Hold = (pause) => pause()): () => Promise<void> | undefined {
  clockRuns ??= clockAdvances();
  let [steps, since] = [0, Date.now()];
  async function pause() {
    const turns = Math.min(1 + (Date.now() - since) / SLICE_MILLISECONDS, MAX_TURNS);
    for (let turn = 1; turn <= turns || turn === 1; turn++) await new Promise((resume) => setTimeout(resume));
    [steps, since] = [0, Date.now()];
  }
  const isDue = () => (clockRuns ? Date.now() - since >= SLICE_MILLISECONDS : ++steps >= STEPS_IN_SLICE);
  return () => (isDue() ? hold(pause) : undefined);
}

export async function paced<T>(work: Work<T>, hold?: Hold): Promise<T> {
  const pace = pacer(hold);
  for (let step = work.next(); ; step = work.next()) {
    if (step.done) return step.value;
    const pause = pace();
    if (pause) await pause;
  }
}

/** Does all of the work with no pause. */
export function complete<T>(work: Work<T>): T {
  for (let step = work.next(); ; step = work.next()) if (step.done) return step.value;
}

/** Wraps a function as work, whether it returns a plain result or work of its own. */
export function* workOf<T>(run: () => T | Work<T>): Work<T> {
  const outcome = run();
  return isWork(outcome) ? yield* outcome : outcome;
}

export const isWork = <T>(outcome: T | Work<T>): outcome is Work<T> => types.isGeneratorObject(outcome);

export function* forEach<T>(items: Iterable<T>, action: (item: T) => void): Work<void> {
  for (const item of items) {
    action(item);
    yield;
  }
}

export function* map<T, U>(items: Iterable<T>, convert: (item: T) => U): Work<U[]> {
  const results: U[] = [];
  yield* forEach(items, (item) => results.push(convert(item)));
  return results;
}

/** Stops once it has found `most` items. */
export function* filter<T>(items: Iterable<T>, test: (item: T) => unknown, most = Infinity): Work<T[]> {
  const kept: T[] = [];
  for (const item of items) {
    if (test(item) && kept.push(item) >= most) break;
    yield;
  }
  return kept;
}

export const collect = <T>(items: Iterable<T>): Work<T[]> => map(items, (item) => item);
