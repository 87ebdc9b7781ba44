import { Buffer } from "node:buffer";
import { closest, distance } from "fastest-levenshtein";
import { clip, head } from "./words.ts";

export * from "./words.ts";

/** Keeps a byte-order mark, and shows bytes that are not UTF-8 as U+FFFD. */
export const decode = (bytes: Uint8Array): string => asBuffer(bytes).toString();

/** A character of two to four bytes in UTF-8, in a text with a character for each byte. */
const MULTIBYTE =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}/;
const MULTIBYTE_RUN = new RegExp(`(?:${MULTIBYTE.source}){1,1000}`, "g");

/** Reads valid UTF-8 as such and other bytes as Latin-1, since editors of both kinds may have saved a file. */
export const decodeLeniently = (bytes: Uint8Array): string =>
  asBuffer(bytes)
    .toString("latin1")
    .replaceAll(MULTIBYTE_RUN, (run) => Buffer.from(run, "latin1").toString());

/** Turns rising offsets in `text`, which is `decodeLeniently(bytes)`, into offsets in the bytes. */
export function toByteOffsets(bytes: Uint8Array, text: string, offsets: number[]): number[] {
  let [index, position] = [0, 0];
  return offsets.map((offset) => {
    while (index < offset) {
      const code = text.codePointAt(index) ?? 0;
      const isOneByte = code < 0x80 || (code <= 0xff && !startsTwoBytes(bytes, position));
      position += isOneByte ? 1 : code < 0x800 ? 2 : code <= 0xffff ? 3 : 4;
      index += code > 0xffff ? 2 : 1;
    }
    return position;
  });
}

/** Whether the bytes at a position are the UTF-8 form of a character from U+0080 to U+00FF. */
const startsTwoBytes = (bytes: Uint8Array, at: number): boolean =>
  (bytes[at] === 0xc2 || bytes[at] === 0xc3) && ((bytes[at + 1] ?? 0) & 0xc0) === 0x80;

export const asBuffer = (bytes: Uint8Array): Buffer =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** The first `most` names, each cut to `length`, as in "a, b and 3 more". */
export function listSome(names: string[], most: number, length: number): string {
  const shown = names.slice(0, most).map((name) => clip(name, length));
  return shown.join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

/** The known name that a mistyped one most likely meant. */
export function nearestName(name: string, known: string[]): string | undefined {
  const fold = (text: string) => text.toLowerCase().replaceAll(/[_.-]/g, "");
  const typed = fold(head(name, 80));
  const related = known
    .filter((candidate) => fold(candidate).includes(typed) || typed.includes(fold(candidate)))
    .toSorted((a, b) => distance(typed, fold(a)) - distance(typed, fold(b)));
  return related[0] ?? (known.length > 0 ? closest(head(name, 80), known) : undefined);
}

/** Whether any of the texts holds the query, in any letter case. No query matches everything. */
export function anyContains(texts: string[], query = ""): boolean {
  return texts.some((text) => text.toLowerCase().includes(query.toLowerCase()));
}

export const SNIFFED_BYTES = 8000;

/** As in Git, a file is binary if it has a NUL near its start. */
export const isBinary = (bytes: Uint8Array): boolean => bytes.subarray(0, SNIFFED_BYTES).includes(0);

/** Milliseconds since 1970, as results state a time. */
export const isoTime = (time: number): string => new Date(time).toISOString();
