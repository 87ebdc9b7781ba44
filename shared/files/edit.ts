// Edits work on byte strings, with one character for each byte, so that whatever they do not touch stays
// as it was in any encoding.
import { Buffer, isUtf8 } from "node:buffer";
import { asBuffer } from "../text.ts";
import { editAmbiguous, editNotFound } from "./edit-refusals.ts";
import { requireTextSize } from "./refusals.ts";

export interface Edit {
  oldText: string;
  newText: string;
  all?: boolean;
}

const toByteString = (text: string) => Buffer.from(text).toString("latin1");
const toLf = (text: string) => text.replaceAll("\r\n", "\n");

export function applyEdits(path: string, bytes: Uint8Array, edits: Edit[]): Uint8Array {
  let source = asBuffer(bytes).toString("latin1");
  for (const [index, edit] of edits.entries()) {
    // An oldText that spells out a carriage return means exactly those bytes.
    const literal = edit.oldText.includes("\r");
    const searched = literal ? source : toLf(source);
    const oldText = toByteString(edit.oldText);
    const newText = literal ? toByteString(edit.newText) : toLf(toByteString(edit.newText));

    // Overlapping matches count against a single edit, since either could be the one meant.
    const starts = occurrences(searched, oldText, edit.all ? oldText.length : 1, edit.all ? Infinity : 50);
    if (starts.length === 0) {
      throw editNotFound({ path, index, searched, oldText: edit.oldText, isUtf8: isUtf8(bytes) });
    }
    if (starts.length > 1 && !edit.all) throw editAmbiguous({ path, index, searched, starts });
    requireTextSize(path, searched.length + starts.length * (newText.length - oldText.length));

    source = literal
      ? splice(source, starts, oldText, newText)
      : spliceKeepingLineEnds(source, starts, oldText, newText);
  }
  return Buffer.from(source, "latin1");
}

function occurrences(text: string, wanted: string, step: number, most: number): number[] {
  const starts = [];
  for (
    let at = text.indexOf(wanted);
    at !== -1 && starts.length < most;
    at = text.indexOf(wanted, at + step)
  ) {
    starts.push(at);
  }
  return starts;
}

function splice(source: string, starts: number[], oldText: string, newText: string): string {
  const kept = [0, ...starts.map((start) => start + oldText.length)].map((from, index) =>
    source.slice(from, starts[index]),
  );
  return kept.join(newText);
}

/** `starts` are offsets into the source as it reads with LF alone. */
function spliceKeepingLineEnds(source: string, starts: number[], oldText: string, newText: string): string {
  // Text that the edit repeats around its change is left in place, each line with its own ending.
  const { lead, trail } = sharedEnds(oldText, newText);
  const newLines = newText.slice(lead, newText.length - trail).split("\n");
  const reader = new LineEndReader(source);
  let result = "";
  for (const start of starts) {
    result += reader.takeUntil(start + lead);
    const replaced = reader.takeUntil(start + oldText.length - trail);
    const endings = replaced.match(/\r?\n/g) ?? [reader.currentEnding()];
    result += newLines.reduce((text, line, index) => text + (endings[index - 1] ?? endings.at(-1)) + line);
  }
  return result + reader.takeUntil(Infinity);
}

function sharedEnds(a: string, b: string) {
  const shorter = Math.min(a.length, b.length);
  let [lead, trail] = [0, 0];
  while (lead < shorter && a[lead] === b[lead]) lead++;
  while (trail < shorter - lead && a[a.length - 1 - trail] === b[b.length - 1 - trail]) trail++;
  return { lead, trail };
}

/** Walks forward through a text by offsets that count CRLF as one. */
class LineEndReader {
  readonly #text: string;
  #position = 0;
  #offset = 0;
  /** The first line feed at or after the position, or else the text's last. */
  #lineFeed: number;

  constructor(text: string) {
    this.#text = text;
    this.#lineFeed = text.indexOf("\n");
  }

  takeUntil(offset: number): string {
    const from = this.#position;
    for (; this.#offset < offset && this.#position < this.#text.length; this.#offset++) {
      if (this.#text[this.#position] === "\r" && this.#text[this.#position + 1] === "\n") this.#position++;
      if (this.#position++ !== this.#lineFeed) continue;
      this.#lineFeed = Math.max(this.#lineFeed, this.#text.indexOf("\n", this.#position));
    }
    return this.#text.slice(from, this.#position);
  }

  currentEnding(): string {
    return this.#text[this.#lineFeed - 1] === "\r" ? "\r\n" : "\n";
  }
}
