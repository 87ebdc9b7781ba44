// Makes the stored form of a VCD as its bytes arrive. Its memory grows with the nets, and not with the file.
import { Buffer } from "node:buffer";
import { KiB, MiB } from "../base/limits.ts";
import { ByteList } from "./byte-list.ts";
import { SliceWriter } from "./slice-writer.ts";
import {
  BlockWriter,
  FORMAT,
  IS_EVENT,
  MAX_SIGNALS,
  MAX_STORED_BYTES,
  MAX_VCD_BYTES,
  type Place,
  WIDTH_UNIT,
} from "./stored-form.ts";
import { type Declaration, HeaderReader } from "./vcd-header.ts";
import { NetCodes, Words } from "./vcd-words.ts";

const DEFAULTS = {
  compresses: true,
  maxVcdBytes: MAX_VCD_BYTES,
  maxStoredBytes: MAX_STORED_BYTES,
  maxSignals: MAX_SIGNALS,
  pieceBytes: MiB,
  sliceBytes: 2 * MiB,
  sliceBytesPerNet: 32,
  blockBytes: 32 * KiB,
  markBytes: 16 * KiB,
};
export type IndexOptions = Partial<typeof DEFAULTS>;

const SIGNAL_PAGE_BYTES = 128 * KiB;
const TAIL_BYTES = 24;

export class Indexer {
  readonly #options: typeof DEFAULTS;
  readonly #out: BlockWriter;
  readonly #words = new Words();
  readonly #header = new HeaderReader((variable) => this.#declare(variable));
  #slices: SliceWriter | undefined;

  readonly #codes = new NetCodes();
  readonly #shapes: number[] = [];
  readonly #signalPages: Place[] = [];
  #signalPage = "";
  #signals = 0;

  readonly #pieces: Place[] = [];
  readonly #piece = new ByteList();
  #vcdBytes = 0;
  #tail = "";
  #isFull = false;

  /** `write` gets the stored form, from its start to its end, and may keep what it is given. */
  constructor(write: (bytes: Uint8Array) => void, options: IndexOptions = {}) {
    this.#options = { ...DEFAULTS, ...options };
    this.#out = new BlockWriter(write, this.#options.compresses);
  }

  /** True once it has had to leave bytes out. */
  get isFull(): boolean {
    return this.#isFull;
  }

  /** True once it has met a time that is too large to give exactly, and so reads no further. */
  get hasLateTimes(): boolean {
    return this.#slices?.reader.stop === "time_limit";
  }

  /** The bytes must stay as they are until the next call has returned. */
  add(bytes: Uint8Array): void {
    const { pieceBytes, maxVcdBytes, maxStoredBytes } = this.#options;
    for (let at = 0; at < bytes.length;) {
      this.#isFull ||= this.#vcdBytes === maxVcdBytes || this.#out.byteLength > maxStoredBytes;
      if (this.#isFull) return;
      const room = Math.min(pieceBytes - this.#piece.length, maxVcdBytes - this.#vcdBytes);
      const part = bytes.subarray(at, (at += room));
      this.#vcdBytes += part.length;
      this.#tail = (this.#tail + String.fromCharCode(...part.subarray(-TAIL_BYTES))).slice(-TAIL_BYTES);
      this.#piece.add(part);
      if (this.#piece.length === pieceBytes) this.#endPiece();
      this.#read(part);
    }
  }

  /** `isPart` says that the simulator wrote more, or was stopped before it could. */
  end(isPart: boolean): void {
    if (this.#piece.length > 0) this.#endPiece();
    if (this.#signalPage) this.#endSignalPage();
    const wasCut = isPart || this.#isFull;
    const slices = this.#slices ?? this.#beginChanges();
    const { reader } = slices;
    // A simulator that is killed leaves half a line.
    const stop = reader.stop ?? (wasCut || !/\s$/.test(this.#tail) ? "cut" : "after_end");
    const lacksChanges =
      stop === "cut" ? !/\n#\d*$/.test(this.#tail) : stop === "dump_limit" && reader.hasLateCheckpoint;
    const { timescale, isWhole, droppedVariable } = this.#header;
    const isOverLimit = droppedVariable || this.#signals > this.#options.maxSignals;
    this.#out.end({
      format: FORMAT,
      timescale,
      stop,
      ...slices.end(this.#vcdBytes, lacksChanges),
      lacksSignals: isWhole ? (isOverLimit ? "limit" : null) : "cut",
      signals: this.#signalPages,
      vcdBytes: this.#vcdBytes,
      wasCut,
      pieceBytes: this.#options.pieceBytes,
      pieces: this.#out.addJson(this.#pieces),
    });
  }

  #read(part: Uint8Array): void {
    if (this.#slices?.reader.stop) return;
    this.#words.add(part);
    this.#header.read(this.#words);
    if (this.#header.isWhole) (this.#slices ??= this.#beginChanges()).reader.read(this.#words);
  }

  #beginChanges(): SliceWriter {
    const { offset, end } = this.#words;
    return new SliceWriter(this.#out, this.#codes, this.#shapes, offset + end, this.#options);
  }

  #declare({ name, width, range, type, code }: Declaration): void {
    if (++this.#signals > this.#options.maxSignals) return;
    let net = this.#codes.get(Buffer.from(code, "latin1"), 0, code.length);
    if (net < 0) this.#codes.set(code, (net = this.#shapes.length));
    const shape = width * WIDTH_UNIT + (type === "event" ? IS_EVENT : 0);
    this.#shapes[net] = Math.max(this.#shapes[net] ?? 0, shape);
    this.#signalPage += `${name}\t${width}\t${range}\t${type ?? ""}\t${net}\t${code}\n`;
    if (this.#signalPage.length >= SIGNAL_PAGE_BYTES) this.#endSignalPage();
  }

  #endSignalPage(): void {
    this.#signalPages.push(this.#out.add(Buffer.from(this.#signalPage, "latin1")));
    this.#signalPage = "";
  }

  #endPiece(): void {
    this.#pieces.push(this.#out.add(this.#piece.content));
    this.#piece.length = 0;
  }
}
