// How a waveform is stored: compressed blocks, then a table of contents. docs/contributors/storage.md describes it.
import { Buffer } from "node:buffer";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { z } from "zod";
import { KiB, MiB } from "../base/limits.ts";
import { asBuffer, decode } from "../base/text.ts";
import { STOPS } from "./recording.ts";

export const FORMAT = 1;

/** A recording is cut at the first of these that it reaches. */
export const MAX_VCD_BYTES = 256 * MiB;
export const MAX_STORED_BYTES = 128 * MiB;
export const MAX_SIGNALS = 1_000_000;

/** On a core's dump this takes little longer than the lower ones, and halves the size. */
const BROTLI_QUALITY = 4;
const MAX_BLOCK_BYTES = 32 * MiB;
/** The place of the table of contents, as three numbers of four bytes. */
const TRAILER_BYTES = 12;

/** A net's width is stored times `WIDTH_UNIT`, plus these. A constant keeps its first value while recording is off. */
export const [IS_EVENT, IS_CONSTANT, WIDTH_UNIT] = [1, 2, 4];

const whole = z.int().min(0);
/** Offset, stored length and plain length. A block whose lengths are equal is not compressed. */
const place = z.tuple([whole, whole, whole.max(MAX_BLOCK_BYTES)]);
export type Place = z.output<typeof place>;

export const contents = z.object({
  format: z.literal(FORMAT),
  timescale: z.string().max(20).nullable(),
  startTime: whole.nullable(),
  endTime: whole,
  stop: z.enum(STOPS),
  /** Why signals are missing, if any are. */
  lacksSignals: z.enum(["cut", "limit"]).nullable(),
  signals: z.array(place),
  /** Each slice's first time, and the place of its head. */
  sliceTimes: z.array(whole),
  slices: z.array(place),
  /** The VCD's own length, and whether the simulator wrote or meant to write more. */
  vcdBytes: whole.max(MAX_VCD_BYTES),
  wasCut: z.boolean(),
  pieceBytes: whole.min(1).max(MAX_BLOCK_BYTES),
  /** The place of the list of the VCD's pieces, which most queries do not need. */
  pieces: place,
});
export type Contents = z.output<typeof contents>;

export const places = z.array(place);

export const sliceHead = z.object({
  /** Each block's first net, and its place. */
  firstNets: z.array(whole),
  blocks: places,
  /** The times without values, with both ends included. */
  gaps: z.array(z.tuple([whole, whole.nullable(), z.enum(["dump_off", "unreadable"])])),
  /** When the last gap before this slice began, or -1. */
  earlierGap: z.int(),
  marks: place,
});
export type SliceHead = z.output<typeof sliceHead>;

/** Steps at which a reading of the VCD can begin. One more offset tells where the slice's text ends. */
export const marks = z.object({ times: z.array(whole), offsets: z.array(whole) });

export class BlockWriter {
  byteLength = 0;
  readonly #write: (bytes: Uint8Array) => void;
  readonly #compresses: boolean;

  constructor(write: (bytes: Uint8Array) => void, compresses: boolean) {
    this.#write = write;
    this.#compresses = compresses;
  }

  add(plain: Uint8Array): Place {
    const params = {
      [constants.BROTLI_PARAM_QUALITY]: BROTLI_QUALITY,
      [constants.BROTLI_PARAM_SIZE_HINT]: plain.length,
    };
    const packed = this.#compresses ? brotliCompressSync(plain, { params }) : plain;
    const stored = packed.length < plain.length ? packed : Buffer.from(plain);
    this.#write(stored);
    this.byteLength += stored.length;
    return [this.byteLength - stored.length, stored.length, plain.length];
  }

  addJson(value: unknown): Place {
    return this.add(Buffer.from(JSON.stringify(value)));
  }

  end(table: Contents): void {
    const trailer = Buffer.alloc(TRAILER_BYTES);
    this.addJson(table).forEach((number, index) => trailer.writeUInt32LE(number, 4 * index));
    this.#write(trailer);
  }
}

export interface StoredBytes {
  byteLength: number;
  read: (start: number, end: number) => Uint8Array;
}

export function readBlock(stored: StoredBytes, [offset, length, plainLength]: Place): Uint8Array {
  const bytes = length <= plainLength ? stored.read(offset, offset + length) : undefined;
  const room = { maxOutputLength: plainLength, chunkSize: Math.max(plainLength, KiB) + 1 };
  const plain = bytes && length < plainLength ? brotliDecompressSync(bytes, room) : bytes;
  if (plain?.length !== plainLength) throw new Error("A block of a stored waveform is damaged.");
  return plain;
}

export const readJson = <T>(stored: StoredBytes, at: Place, schema: z.ZodType<T>): T =>
  schema.parse(JSON.parse(decode(readBlock(stored, at))));

export function readContents(stored: StoredBytes): Contents {
  const trailer = asBuffer(stored.read(stored.byteLength - TRAILER_BYTES, stored.byteLength));
  return readJson(stored, place.parse([0, 4, 8].map((at) => trailer.readUInt32LE(at))), contents);
}
