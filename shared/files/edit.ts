// Edits work on byte strings, with one character for each byte, so that whatever they do not touch stays
// as it was in any encoding.
import { Buffer, isUtf8 } from "node:buffer";
import { endsLinesWithCr, withLineFeeds } from "../base/lines.ts";
import type { Work } from "../base/pacer.ts";
import { asBuffer } from "../base/text.ts";
import { editAmbiguous, editNotFound } from "./edit-refusals.ts";
import { occurrences } from "./occurrences.ts";
import { requireTextSize } from "./refusals.ts";

export interface Edit {
  oldText: string;
  newText: string;
  all?: boolean;
}

const [LF, CR] = [0x0a, 0x0d];

export const toByteString = (text: string) => Buffer.from(text).toString("latin1");
const toLf = (text: string) => text.replaceAll("\r\n", "\n");

const BOM = toByteString("\ufeff");

/** `onSearch` hears the size of each text before it is searched, and may refuse by throwing. */
export function* applyEdits(
  path: string,
  bytes: Uint8Array,
  edits: Edit[],
  onSearch?: (byteLength: number) => void,
): Work<Uint8Array> {
  let source = asBuffer(bytes).toString("latin1");
  for (const [index, edit] of edits.entries()) {
    onSearch?.(source.length);
    yield;
    const literal = concernsCarriageReturns(edit);
    const usesCr = !literal && endsLinesWithCr(source);
    if (usesCr) source = withLineFeeds(source);
    const searched = literal ? source : toLf(source);
    const oldText = literal ? toByteString(edit.oldText) : toLf(toByteString(edit.oldText));
    const newText = literal ? toByteString(edit.newText) : toLf(toByteString(edit.newText));

    // Overlapping matches count against a single edit, since either could be the one meant.
    const starts = occurrences(searched, oldText, { overlap: !edit.all })
      .take(edit.all ? Infinity : 50)
      .toArray();
    yield;
    if (starts.length === 0 || (edit.all && isAlsoInLatin1(searched, edit.oldText, bytes))) {
      throw yield* editNotFound({ path, index, searched, oldText: edit.oldText, isUtf8: isUtf8(bytes) });
    }
    if (starts.length > 1 && !edit.all) throw editAmbiguous({ path, index, searched, starts });
    requireTextSize(path, searched.length + starts.length * (newText.length - oldText.length));

    const edited = literal
      ? source.split(oldText).join(newText)
      : spliceKeepingLineEnds(searched, source.match(/\r?\n/g) ?? [], starts, oldText, newText);
    // The mark is invisible, so it gets copied into oldText unawares. Only an edit of it alone removes it.
    source = source.startsWith(BOM) && !edited.startsWith(BOM) && oldText !== BOM ? BOM + edited : edited;
    if (usesCr) source = source.replaceAll("\n", "\r");
  }
  return Buffer.from(source, "latin1");
}

/** In a file of two encodings, "all" would change only the matches in UTF-8. */
const isAlsoInLatin1 = (searched: string, oldText: string, bytes: Uint8Array) =>
  /[\xa0-\xff]/.test(oldText) &&
  !isUtf8(bytes) &&
  searched.replaceAll(toByteString(oldText), "").includes(oldText);

/** An edit of a lone carriage return, or of nothing but CRLF, means exactly those bytes. */
function concernsCarriageReturns({ oldText, newText }: Edit): boolean {
  return /\r(?!\n)/.test(oldText) || (oldText.includes("\r") && toLf(oldText) === toLf(newText));
}

/** `text` has LF alone, and `endings` says how each of its lines really ends. */
function spliceKeepingLineEnds(
  text: string,
  endings: string[],
  starts: number[],
  oldText: string,
  newText: string,
): string {
  // Text that the edit repeats around its change is left in place, each line with its own ending.
  const { lead, trail } = sharedEnds(oldText, newText);
  const inserted = newText.slice(lead, newText.length - trail);
  const removedLines = oldText.slice(lead, oldText.length - trail).split("\n").length - 1;
  // Lines added after the match's last line feed end as that one does, not as the line beyond it.
  const followsLastLine = oldText.includes("\n") && !oldText.includes("\n", lead);
  const lastEnding = followsLastLine ? -1 : Math.max(removedLines - 1, 0);

  // There may be a million matches, so the result is built without a string for each.
  const result = Buffer.alloc(2 * (text.length + starts.length * inserted.length));
  let length = 0;
  function write(from: string, start: number, end: number, firstLine: number, lastLine: number): number {
    let line = firstLine;
    for (let index = start; index < end; index++) {
      const byte = from.charCodeAt(index);
      if (byte === LF && endings[Math.min(line++, lastLine)] === "\r\n") result[length++] = CR;
      result[length++] = byte;
    }
    return line;
  }

  const finalLine = endings.length - 1;
  let [position, line] = [0, 0];
  for (const start of starts) {
    line = write(text, position, start + lead, line, finalLine);
    write(inserted, 0, inserted.length, line, Math.min(line + lastEnding, finalLine));
    line += removedLines;
    position = start + oldText.length - trail;
  }
  write(text, position, text.length, line, finalLine);
  return result.toString("latin1", 0, length);
}

function sharedEnds(a: string, b: string) {
  const shorter = Math.min(a.length, b.length);
  let [lead, trail] = [0, 0];
  while (lead < shorter && a[lead] === b[lead]) lead++;
  while (trail < shorter - lead && a[a.length - 1 - trail] === b[b.length - 1 - trail]) trail++;
  return { lead, trail };
}
