import { Buffer } from "node:buffer";
import { KiB } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import { Indexer, type IndexOptions } from "./indexer.ts";
import { StoredWaveform } from "./stored-waveform.ts";

const STEP_BYTES = 64 * KiB;

/** Indexes a VCD that is in memory. `wasCut` says that it is only the first part of what the simulator wrote. */
export function* waveformOf(vcd: Uint8Array, wasCut = false, options?: IndexOptions): Work<StoredWaveform> {
  const parts: Uint8Array[] = [];
  const indexer = new Indexer((bytes) => parts.push(bytes), { compresses: false, ...options });
  for (let at = 0; at < vcd.length; at += STEP_BYTES) {
    indexer.add(vcd.subarray(at, at + STEP_BYTES));
    yield;
  }
  indexer.end(wasCut);
  const stored = Buffer.concat(parts.splice(0));
  return new StoredWaveform({ byteLength: stored.length, read: (start, end) => stored.subarray(start, end) });
}
