// A simulator writes each line at once, so that none is lost if it is killed. To wake for every line would
// cost about as much as the simulation, so a trickle of output is left to gather between reads.
import { getDefaultHighWaterMark, type Readable, setDefaultHighWaterMark } from "node:stream";
import { KiB } from "../../../shared/base/limits.ts";

const PAUSE_MILLISECONDS = 4;
/** Larger chunks are batches already, and a pause could fill the pipe and hold up the program. */
const SMALL_CHUNK = 16 * KiB;
/** A command that prints only a few lines is never kept waiting. */
const CHUNKS_BEFORE_PAUSES = 20;

/** A stream reads ahead even while it is paused, and `spawn` has no option against that. */
export function withoutReadAhead<T>(spawn: () => T): T {
  const usual = getDefaultHighWaterMark(false);
  setDefaultHighWaterMark(false, 1);
  try {
    return spawn();
  } finally {
    setDefaultHighWaterMark(false, usual);
  }
}

/** Gives a function to call with each chunk of one command's output. */
export function batcher(output: Readable | null): (chunk: Buffer) => void {
  let [chunks, gathered, resumedAt] = [0, 0, 0];
  return ({ length }) => {
    gathered += length;
    // What has gathered comes in a few chunks, right after the pause.
    if (++chunks < CHUNKS_BEFORE_PAUSES || performance.now() - resumedAt < 1) return;
    const isTrickle = gathered < SMALL_CHUNK;
    gathered = 0;
    if (!isTrickle) return;
    output?.pause();
    setTimeout(() => {
      resumedAt = performance.now();
      output?.resume();
    }, PAUSE_MILLISECONDS);
  };
}
