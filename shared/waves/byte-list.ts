// Bytes and whole numbers, written and read one at a time. A number takes seven bits of each byte, low bits first.

export class ByteList {
  bytes = new Uint8Array(256);
  length = 0;

  get content(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  /** Makes room for `count` more, and so may replace `bytes`. */
  reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const larger = new Uint8Array(2 * (this.length + count));
    larger.set(this.content);
    this.bytes = larger;
  }

  addByte(byte: number): void {
    this.reserve(1);
    this.bytes[this.length++] = byte;
  }

  addNumber(number: number): void {
    let rest = number;
    for (; rest > 127; rest = Math.floor(rest / 128)) this.addByte((rest & 127) | 128);
    this.addByte(rest);
  }

  add(source: Uint8Array, start = 0, end = source.length): void {
    this.reserve(end - start);
    copy(source, start, end, this.bytes, this.length);
    this.length += end - start;
  }
}

/** Most values are a few bytes long, and for those a loop is much faster than `set`. */
export function copy(source: Uint8Array, start: number, end: number, target: Uint8Array, at: number): void {
  if (end - start > 64) target.set(source.subarray(start, end), at);
  else for (let from = start, to = at; from < end;) target[to++] = source[from++] ?? 0;
}

export class ByteReader {
  readonly bytes: Uint8Array;
  at: number;

  constructor(bytes: Uint8Array, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  byte(): number {
    return this.bytes[this.at++] ?? 0;
  }

  number(): number {
    for (let number = 0, scale = 1; ; scale *= 128) {
      const byte = this.byte();
      number += (byte & 127) * scale;
      if (byte < 128) return number;
    }
  }
}

/** How many of these ascending numbers are at most `limit`. */
export function countUpTo(ascending: ArrayLike<number>, limit: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ascending[middle] ?? 0) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
