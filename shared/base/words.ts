// What a browser can use of text.ts, since it needs nothing of Node.

/** Whether an index falls between the two halves of a surrogate pair. */
export const splitsPair = (text: string, index: number): boolean =>
  (text.codePointAt(index - 1) ?? 0) > 0xffff;

/** At most the first `length` code units, never ending inside a surrogate pair. */
export function head(text: string, length: number): string {
  return text.slice(0, splitsPair(text, length) ? length - 1 : length);
}

export const formatCount = (count: number): string => count.toLocaleString("en-US");

/** A count with its noun, such as "1,200 files". The noun's plural must add an s. */
export const counted = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Shortens a caller's text for quoting in a message. */
export function clip(text: string, length = 80): string {
  return text.length > length ? `${head(text, length)}…` : text;
}
