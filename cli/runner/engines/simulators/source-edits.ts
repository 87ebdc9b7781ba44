// The changes to a source that make a simulator compile what the plan means. No line moves.

const COMMENT_OR_STRING = String.raw`//.*|/\*[^]*?(?:\*/|$)|"(?:\\[^]|[^"\\\n])*"?`;

/** Replaces what `pattern` matches outside comments and strings. It must have no flags of its own. */
export function replaceCode(
  text: string,
  pattern: RegExp,
  replace: (match: RegExpExecArray) => string,
): string {
  const anchored = new RegExp(`^(?:${pattern.source})`);
  return text.replaceAll(new RegExp(`${pattern.source}|${COMMENT_OR_STRING}`, "g"), (found) => {
    const match = /^["/]/.test(found) ? null : anchored.exec(found);
    return match ? replace(match) : found;
  });
}

/** Each comment and string becomes spaces, so every offset and line holds. */
export const codeOf = (text: string): string =>
  text.replaceAll(new RegExp(COMMENT_OR_STRING, "g"), (found) =>
    found.replaceAll(/[^\n]+/g, (part) => " ".repeat(part.length)),
  );

/** Icarus takes a file that begins with a byte-order mark for an empty one. */
export const withoutByteOrderMark = (text: string): string => text.replace(/^\xef\xbb\xbf/, "");

/** Icarus refuses a name that is declared twice, even in a library, so the one that lost gets another. */
export function withUnitsRenamed(text: string, names: string[], suffix: string): string {
  if (names.length === 0) return text;
  const naming =
    /\b(?:(?:(?:macro)?module|primitive|interface|package|program)\s+(?:(?:automatic|static)\s+)?|end(?:module|primitive|interface|package|program)\s*:\s*)([\w$]+)/;
  return replaceCode(text, naming, ([found, name = ""]) => (names.includes(name) ? found + suffix : found));
}

/** `paths` gives, for an include's name, the path to write in its place. */
export function withIncludesAt(text: string, paths: Map<string, string>): string {
  if (paths.size === 0) return text;
  return replaceCode(text, /`include[ \t]*"([^"\n]*)"/, ([found, name = ""]) => {
    const path = paths.get(Buffer.from(name, "latin1").toString());
    return path === undefined ? found : `\`include "${path}"`;
  });
}
