/** Whether lines end with CR alone, as on old Macs. As in Git, a lone CR ends no line if the text has LF. */
export const endsLinesWithCr = (text: string): boolean => !text.includes("\n") && text.includes("\r");

/** Turns the line ends of a CR-only text into LF. No offset changes. */
export const withLineFeeds = (text: string): string =>
  endsLinesWithCr(text) ? text.replaceAll("\r", "\n") : text;

/** The lines of a text, found once, so that any offset's line costs a binary search. */
export class Lines {
  readonly #text: string;
  readonly #starts: number[];

  constructor(saved: string) {
    const text = withLineFeeds(saved);
    this.#text = text;
    // A byte-order mark is no part of the first line, so that columns are the same with it and without.
    this.#starts = [text.startsWith("\ufeff") ? 1 : 0];
    for (let at = text.indexOf("\n"); at !== -1 && at + 1 < text.length; at = text.indexOf("\n", at + 1)) {
      this.#starts.push(at + 1);
    }
  }

  get count(): number {
    return this.#starts.length;
  }

  /** The number of the line that holds an offset, counted from 1. */
  numberAt(offset: number): number {
    let [low, high] = [1, this.count];
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (this.start(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  start(line: number): number {
    return this.#starts[line - 1] ?? this.#text.length;
  }

  /** The text of a line, without its line end. */
  text(line: number): string {
    let end = this.start(line + 1);
    if (this.#text[end - 1] === "\n") end -= this.#text[end - 2] === "\r" ? 2 : 1;
    return this.#text.slice(this.start(line), end);
  }
}
