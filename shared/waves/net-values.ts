import { ByteList, copy } from "./byte-list.ts";

/** One stored value for each net. They share an array, since an object for each would cost far more. */
export class NetValues {
  readonly #all = new ByteList();
  readonly #starts: Uint32Array;
  readonly #lengths: Uint32Array;
  readonly #rooms: Uint32Array;

  constructor(nets: number) {
    this.#starts = new Uint32Array(nets);
    this.#lengths = new Uint32Array(nets);
    this.#rooms = new Uint32Array(nets);
  }

  set(net: number, source: Uint8Array, start: number, end: number): void {
    const length = end - start;
    if (length > (this.#rooms[net] ?? 0)) {
      this.#all.reserve(2 * length);
      this.#starts[net] = this.#all.length;
      this.#rooms[net] = 2 * length;
      this.#all.length += 2 * length;
    }
    this.#lengths[net] = length;
    copy(source, start, end, this.#all.bytes, this.#starts[net] ?? 0);
  }

  equals(net: number, source: Uint8Array, start: number, end: number): boolean {
    if (this.#lengths[net] !== end - start) return false;
    const { bytes } = this.#all;
    for (let at = start, own = this.#starts[net] ?? 0; at < end;)
      if (source[at++] !== bytes[own++]) return false;
    return true;
  }

  appendTo(out: ByteList, net: number): void {
    const start = this.#starts[net] ?? 0;
    out.add(this.#all.bytes, start, start + (this.#lengths[net] ?? 0));
  }
}
