import { type CallError, invalidArgument } from "../base/errors.ts";
import { fitText } from "../base/response-budget.ts";
import { asBuffer, head, isoTime, splitsPair } from "../base/text.ts";
import type { FileEntry, Files } from "./files.ts";
import { readableFile, requiresBase64, requireTextSize } from "./refusals.ts";
import { MAX_TEXT_BYTES } from "./size-rules.ts";

export type Encoding = "utf-8" | "base64";

/** The length of a chunk: in UTF-16 code units for text, and in bytes before encoding for base64. */
const CHUNK_LENGTH = 16_384;

export function readFile(
  files: Files,
  { path, offset, encoding }: { path: string; offset: number; encoding: Encoding },
) {
  const file = readableFile(files, path);
  const chunk = encoding === "utf-8" ? textChunk(files, file, offset) : byteChunk(files, file, offset);
  const { version, byteLength } = file;
  return { path, encoding, offset, ...chunk, version, byteLength, manifestVersion: files.manifestVersion() };
}

export function statFile(files: Files, path: string) {
  const { version, byteLength, mode, updatedAt, isUtf8 } = readableFile(files, path);
  const encoding: Encoding = isUtf8 && byteLength <= MAX_TEXT_BYTES ? "utf-8" : "base64";
  const manifestVersion = files.manifestVersion();
  return { path, version, byteLength, mode, updatedAt: isoTime(updatedAt), encoding, manifestVersion };
}

function textChunk(files: Files, file: FileEntry, offset: number) {
  requireTextSize(file.path, file.byteLength);
  if (!file.isUtf8) throw requiresBase64(file.path, "is not valid UTF-8");
  // One more code unit on each side shows a split pair, the file's end, and an offset beyond it.
  const before = Math.min(offset, 1);
  const around = files.text(file, offset - before, offset + CHUNK_LENGTH + 1);
  if (around.length < before) throw badOffset("is past the end of the file");
  if (splitsPair(around, before)) throw badOffset("falls inside a character");
  const rest = around.slice(before);
  const content = fitText(head(rest, CHUNK_LENGTH));
  return { content, nextOffset: content.length < rest.length ? offset + content.length : null };
}

function byteChunk(files: Files, file: FileEntry, offset: number) {
  if (offset > file.byteLength) throw badOffset("is past the end of the file");
  const end = Math.min(offset + CHUNK_LENGTH, file.byteLength);
  return {
    content: asBuffer(files.bytes(file, offset, end)).toString("base64"),
    nextOffset: end < file.byteLength ? end : null,
  };
}

function badOffset(cause: string): CallError {
  return invalidArgument("offset", `offset ${cause}. Use 0, or the nextOffset of the chunk before.`);
}
