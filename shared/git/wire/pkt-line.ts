// Git's framing: each packet starts with its length in four hex digits, and `0000` ends a section.
import { Buffer } from "node:buffer";
import { CallError } from "../../base/errors.ts";
import { asBuffer, decode } from "../../base/text.ts";

const MAX_PACKET_BYTES = 65_520;

export const FLUSH = Buffer.from("0000");
/** In version 2 of the protocol, it parts a command from its arguments. */
export const DELIMITER = Buffer.from("0001");
export const BANDS = { data: 1, progress: 2, error: 3 };

export function packet(...parts: (string | Uint8Array)[]): Buffer {
  const payload = Buffer.concat(parts.map((part) => (typeof part === "string" ? Buffer.from(part) : part)));
  return Buffer.concat([Buffer.from((payload.length + 4).toString(16).padStart(4, "0")), payload]);
}

export const lines = (texts: string[]): Buffer => Buffer.concat(texts.map((text) => packet(`${text}\n`)));

/** Bytes on one of the side bands that share a reply. */
export function onBand(band: number, bytes: Uint8Array): Buffer {
  const packets = [];
  for (let start = 0; start < bytes.length; start += MAX_PACKET_BYTES - 5)
    packets.push(packet(Uint8Array.of(band), bytes.subarray(start, start + MAX_PACKET_BYTES - 5)));
  return Buffer.concat(packets);
}

export const textOf = (payload: Uint8Array): string => decode(payload).replace(/\n$/, "");

export type Refusal = (cause: string) => CallError;

export const malformed: Refusal = (cause) =>
  new CallError("INVALID_ARGUMENT", `This is not Git's protocol: ${cause}. Send it again.`);

export class PacketReader {
  readonly #source: AsyncIterator<Uint8Array> | Iterator<Uint8Array>;
  readonly #refusal: Refusal;
  #held: Buffer = Buffer.alloc(0);

  constructor(source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>, refusal = malformed) {
    this.#refusal = refusal;
    this.#source =
      Symbol.asyncIterator in source ? source[Symbol.asyncIterator]() : source[Symbol.iterator]();
  }

  hasMore(): Promise<boolean> {
    return this.#holds(1);
  }

  /** A packet's payload. Undefined at the end of a section, or of the whole. */
  async next(): Promise<Buffer | undefined> {
    if (!(await this.#holds(1))) return undefined;
    const digits = (await this.#take(4)).toString("latin1");
    const length = /^[0-9a-f]{4}$/i.test(digits) ? Number.parseInt(digits, 16) : -1;
    if (length === 0) return undefined;
    if (length < 4 || length > MAX_PACKET_BYTES) throw this.#refusal("a packet has no valid length");
    return this.#take(length - 4);
  }

  /** A section's packets as text. */
  async section(most: number): Promise<string[]> {
    const texts: string[] = [];
    for (let payload; (payload = await this.next());) {
      if (texts.length === most || payload.length > 2048) throw this.#refusal("a section is too long");
      texts.push(textOf(payload));
    }
    return texts;
  }

  /** All that follows the packets read so far. Leaving the loop early leaves the source open. */
  async *rest(): AsyncGenerator<Uint8Array> {
    while (await this.#holds(1)) yield await this.#take(this.#held.length);
  }

  async #holds(length: number): Promise<boolean> {
    while (this.#held.length < length) {
      const part = await Promise.resolve(this.#source.next()).catch((error: unknown) => {
        throw error instanceof CallError ? error : this.#refusal("the stream broke off");
      });
      if (part.done) return false;
      this.#held = this.#held.length === 0 ? asBuffer(part.value) : Buffer.concat([this.#held, part.value]);
    }
    return true;
  }

  async #take(length: number): Promise<Buffer> {
    if (!(await this.#holds(length))) throw this.#refusal("a packet is cut short");
    const taken = this.#held.subarray(0, length);
    this.#held = this.#held.subarray(length);
    return taken;
  }
}
