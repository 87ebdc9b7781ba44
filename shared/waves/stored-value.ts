// A value in its stored form, which is the same however the simulator spelled it.
// It is one letter, which a wide value repeats or pads, or else a kind, a length and that many bytes.
import { Buffer } from "node:buffer";
import { asBuffer } from "../base/text.ts";
import { ByteList, type ByteReader } from "./byte-list.ts";
import { MAX_WORD_BYTES } from "./vcd-words.ts";

/** In place of a value: the file names the net in this step, but that is no change. */
export const UNCHANGED = 0;
const [BINARY, LETTERS, TEXT] = [1, 2, 3];
const [ZERO, ONE, B, H, L, R, S, X, Z] = [48, 49, 98, 104, 108, 114, 115, 120, 122];
const LOWER_CASE = 32;

const LETTER_OF = Uint8Array.from({ length: 256 }, (_, byte) => {
  const letter = String.fromCharCode(byte).toLowerCase();
  return "01zuwlh-".includes(letter) ? letter.charCodeAt(0) : X;
});
const BITS_OF = Array.from({ length: 256 }, (_, byte) => byte.toString(2).padStart(8, "0"));

/** Takes a value as it stands in a VCD. */
export function writeValue(out: ByteList, text: Uint8Array, start: number, end: number, width: number): void {
  const kind = (text[start] ?? 0) | LOWER_CASE;
  if (kind === R || kind === S) {
    out.addByte(TEXT);
    out.addNumber(end - start - 1);
    return out.add(text, start + 1, end);
  }
  let at = kind === B ? start + 1 : start;
  // PyMTL writes `b0b101`.
  if (end - at > 1 && text[at] === ZERO && ((text[at + 1] ?? 0) | LOWER_CASE) === B) at += 2;
  at = Math.max(at, end - Math.max(width, 1));
  if (at === end) return out.addByte(X);
  while (at < end - 1 && letterAt(text, at) === paddingFor(letterAt(text, at + 1))) at++;
  if (at === end - 1) return out.addByte(letterAt(text, at));
  if (writeBinary(out, text, at, end)) return;
  out.addByte(LETTERS);
  out.addNumber(end - at);
  for (; at < end; at++) out.addByte(letterAt(text, at));
}

const letterAt = (text: Uint8Array, at: number) => LETTER_OF[text[at] ?? 0] ?? X;

/** A dump leaves out leading zeros, and repeats of a leading x or z. */
const paddingFor = (letter: number) => (letter === ONE ? ZERO : letter);

/** Writes nothing unless every digit is 0 or 1. */
function writeBinary(out: ByteList, text: Uint8Array, start: number, end: number): boolean {
  const before = out.length;
  out.addByte(BINARY);
  out.addNumber((end - start + 7) >> 3);
  for (let at = start, byte = 0; at < end;) {
    const bit = (text[at++] ?? 0) ^ ZERO;
    if (bit > 1) {
      out.length = before;
      return false;
    }
    byte = (byte << 1) | bit;
    if (((end - at) & 7) === 0) out.addByte(byte & 255);
  }
  return true;
}

/** Gives false for `UNCHANGED`. */
export function skipValue(reader: ByteReader): boolean {
  const kind = reader.byte();
  if (kind === UNCHANGED) return false;
  const length = kind <= TEXT ? reader.number() : 0;
  reader.at += length;
  return true;
}

/** Steps over a value, and says if it has bits that are neither 0 nor 1, other than a `z` in all of them. */
export function skipUnknown(reader: ByteReader): boolean {
  const kind = reader.bytes[reader.at] ?? UNCHANGED;
  skipValue(reader);
  return kind === LETTERS || (kind > TEXT && kind !== ZERO && kind !== ONE && kind !== Z);
}

/** A test that steps over a value, and says if that may mean these bits. Text may, and VHDL's `l` and `h`. */
export function finderOf(bits: string): (reader: ByteReader) => boolean {
  const list = new ByteList();
  writeValue(list, Buffer.from(`b${bits}`), 0, bits.length + 1, bits.length);
  const wanted = list.content;
  return (reader) => {
    const { bytes, at: start } = reader;
    skipValue(reader);
    const kind = bytes[start];
    if (kind === TEXT || kind === L || kind === H) return true;
    if (kind === LETTERS) return bytes.subarray(start, reader.at).some((byte) => byte === L || byte === H);
    if (reader.at - start !== wanted.length) return false;
    for (let at = wanted.length - 1; at >= 0; at--) if (bytes[start + at] !== wanted[at]) return false;
    return true;
  };
}

/** The value as a `Change` has it. */
export function readValue(reader: ByteReader, declaredWidth: number): string {
  const width = Math.min(declaredWidth, MAX_WORD_BYTES);
  const kind = reader.byte();
  if (kind > TEXT) return padded(String.fromCharCode(kind), width);
  const length = reader.number();
  if (kind === BINARY) {
    let bits = "";
    for (let left = Math.min(length, width); left > 0; left--) bits += BITS_OF[reader.byte()];
    return bits.length > width ? bits.slice(-width) : bits.padStart(width, "0");
  }
  const text = asBuffer(reader.bytes).toString("latin1", reader.at, reader.at + length);
  return kind === TEXT ? `=${unescaped(text)}` : padded(text, width);
}

const padded = (bits: string, width: number) =>
  width <= bits.length ? bits : bits.padStart(width, bits.startsWith("1") ? "0" : bits.charAt(0));

/** A string's spaces and other special bytes are written as in C. */
const unescaped = (text: string) =>
  text.replaceAll(/\\([0-3][0-7]{2}|["'?\\])/g, (_, escape: string) =>
    escape.length === 1 ? escape : String.fromCharCode(Number.parseInt(escape, 8)),
  );
