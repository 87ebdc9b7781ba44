// The VCD's own text, which is stored beside its index.
import { Buffer } from "node:buffer";
import { KiB } from "../base/limits.ts";
import { ByteList, ByteReader, countUpTo } from "./byte-list.ts";
import { marks, type Place, places, readBlock, readJson } from "./stored-form.ts";
import { readValue, writeValue } from "./stored-value.ts";
import type { StoredWaveform } from "./stored-waveform.ts";
import { ChangeReader, type Checkpoint } from "./vcd-changes.ts";
import type { Variable } from "./vcd-header.ts";
import { NetCodes, Words } from "./vcd-words.ts";
import type { Change } from "./waveform.ts";

/** A value as the file has it, also if it is no change or not the last in its step. */
export interface WrittenValue extends Change {
  signal: Variable;
  restatedBy: Checkpoint | undefined;
}

const READ_BYTES = 16 * KiB;

export class StoredVcd {
  readonly #waveform: StoredWaveform;
  #places: Place[] | undefined;
  #last: { number: number; bytes: Uint8Array } | undefined;

  constructor(waveform: StoredWaveform) {
    this.#waveform = waveform;
  }

  bytes(start: number, end: number): Uint8Array {
    const { pieceBytes, vcdBytes } = this.#waveform.contents;
    const parts: Uint8Array[] = [];
    for (let at = start; at < Math.min(end, vcdBytes);) {
      const number = Math.floor(at / pieceBytes);
      parts.push(this.#piece(number).subarray(at % pieceBytes, end - number * pieceBytes));
      at = (number + 1) * pieceBytes;
    }
    return parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
  }

  /**
   * What the file has for some signals, in its own order. Only the parts that name them are read.
   * It gives undefined now and then, where its caller may pause.
   */
  *values(signals: Variable[], from: number, to: number): Generator<WrittenValue | undefined> {
    const waveform = this.#waveform;
    const last = Math.min(to, waveform.endTime);
    const byNet = Map.groupBy(signals, ({ net }) => net);
    const codes = new NetCodes();
    for (const { code, net } of signals) codes.set(code, net);
    for (const slice of waveform.sliceNumbers(from, last)) {
      const { times, offsets } = readJson(waveform.stored, waveform.head(slice).marks, marks);
      const wanted = new Set<number>();
      for (const net of byNet.keys()) {
        for (const time of waveform.track(net, slice).mentions()) {
          if (time > last) break;
          if (time >= from) wanted.add(countUpTo(times, time) - 1);
        }
        yield undefined;
      }
      for (const mark of [...wanted].toSorted((a, b) => a - b)) {
        for (const value of this.#read(codes, byNet, from, [times[mark], offsets[mark], offsets[mark + 1]])) {
          if (value && value.time > last) return;
          yield value;
        }
      }
    }
  }

  *#read(
    codes: NetCodes,
    byNet: Map<number, Variable[]>,
    from: number,
    [time = 0, start = 0, end = 0]: (number | undefined)[],
  ) {
    // A wide value takes far more room than its text, so each is spelled out only when it is taken.
    const found: (Omit<WrittenValue, "signal" | "value"> & { net: number; text: Uint8Array })[] = [];
    const [words, stored] = [new Words(), new ByteList()];
    const change = (net: number, text: Uint8Array, valueStart: number, valueEnd: number) => {
      found.push({
        time: reader.time,
        restatedBy: reader.restatedBy,
        net,
        text: text.subarray(valueStart, valueEnd),
      });
    };
    const reader: ChangeReader = new ChangeReader(codes, { change }, time);
    for (let at = start; at < end && !reader.stop && reader.unreadableFrom === undefined; at += READ_BYTES) {
      words.add(this.bytes(at, Math.min(at + READ_BYTES, end)));
      reader.read(words);
      for (const { net, text, ...when } of found.splice(0)) {
        for (const signal of when.time < from ? [] : (byNet.get(net) ?? [])) {
          stored.length = 0;
          writeValue(stored, text, 0, text.length, signal.width);
          yield { ...when, signal, value: readValue(new ByteReader(stored.bytes), signal.width) };
        }
      }
      yield undefined;
    }
  }

  #piece(number: number): Uint8Array {
    if (this.#last?.number === number) return this.#last.bytes;
    const { stored, contents } = this.#waveform;
    const place = (this.#places ??= readJson(stored, contents.pieces, places))[number];
    if (!place) throw new RangeError("The waveform has no such piece.");
    this.#last = { number, bytes: readBlock(stored, place) };
    return this.#last.bytes;
  }
}
