import { Buffer } from "node:buffer";
import { withLineFeeds } from "../base/lines.ts";
import { decode, decodeLeniently, isBinary } from "../base/text.ts";

export const isRtlFile = (path: string): boolean => /\.s?vh?$/i.test(path);

/** A file list may also name Verilog by a rarer extension. */
export const isListableFile = (path: string): boolean =>
  isRtlFile(path) || /\.(?:sv[ai]|v[gmo]|vlg|vlib|verilog|h|inc)$/i.test(path);

/** The text of a source or a file list. */
export const sourceText = (bytes: Uint8Array): string => withLineFeeds(fromUtf16(bytes) ?? decode(bytes));

/** The text of a file that is not UTF-8, or undefined if it is binary. */
export function olderText(bytes: Uint8Array): string | undefined {
  const text = fromUtf16(bytes) ?? (isBinary(bytes) ? undefined : decodeLeniently(bytes));
  return text?.includes("\0") ? undefined : text;
}

/** Windows tools save UTF-16, which its byte-order mark gives away. */
function fromUtf16(bytes: Uint8Array): string | undefined {
  const isBigEndian = bytes[0] === 0xfe && bytes[1] === 0xff;
  if (!isBigEndian && !(bytes[0] === 0xff && bytes[1] === 0xfe)) return undefined;
  // A copy, since swapping works in place.
  const units = Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2)));
  return (isBigEndian ? units.swap16() : units).toString("utf16le");
}
