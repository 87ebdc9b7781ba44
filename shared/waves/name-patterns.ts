// How a name or a glob that a caller types fits the dotted names of a waveform, and how results shorten those.
import { RE2JS } from "re2js";
import { z } from "zod";

export const signalName = z.string().trim().min(1).max(1024);
export const signalNames = z.array(signalName).max(50);

/** Icarus writes an array's word as an escaped name, `\regs[3]`, and Verilator puts all under `TOP`. */
export function plainName(name: string): string {
  const unescaped = name.includes("\\") ? name.replaceAll(/(?<=^|\.)\\/g, "") : name;
  return unescaped.startsWith("TOP.") ? unescaped.slice(4) : unescaped;
}

export const isGlob = (name: string): boolean => /[*?]/.test(name);

/** Whether `parts` is the whole name or its last parts. */
export const endsWithParts = (name: string, parts: string): boolean =>
  name.endsWith(parts) && (name.length === parts.length || name[name.length - parts.length - 1] === ".");

const WILDCARDS: Record<string, string> = { "**.": "(?:.*\\.)?", "**": ".*", "*": "[^.]*", "?": "[^.]" };

/**
 * Whether a plain name's last parts fit a name or a glob. `*` and `?` stay within one part, and `**` crosses
 * dots. Brackets stand for themselves, and an array's name fits each of its words.
 */
export function nameMatcher(typed: string): (name: string) => boolean {
  const pattern = plainName(typed);
  if (!isGlob(pattern)) return (name) => endsWithParts(name, pattern) || isWordOf(name, pattern);
  const body = pattern.replaceAll(/\*\*\.|\*\*|[^]/gu, (token) => WILDCARDS[token] ?? RE2JS.quote(token));
  const expression = RE2JS.compile(`(?:.*\\.)?${body}(?:\\[-?\\d+\\])*`);
  const literals = pattern.split(/\*\*\.|[*?]/);
  return (name) => literals.every((literal) => name.includes(literal)) && expression.testExact(name);
}

/** Whether a name is `array` with one or more indexes after it. */
export function isWordOf(name: string, array: string): boolean {
  for (let rest = name; rest.endsWith("]") && rest.includes("[");) {
    rest = rest.slice(0, rest.lastIndexOf("["));
    if (endsWithParts(rest, array)) return true;
  }
  return false;
}

/** The scope that all of some names lie in, or the empty text, and each name within it. */
export function withinScope(names: string[]): { scope: string; names: string[] } {
  let prefix = names[0] ?? "";
  for (const name of names) {
    while (prefix && !(prefix.endsWith(".") && name.startsWith(prefix)))
      prefix = prefix.slice(0, prefix.slice(0, -1).lastIndexOf(".") + 1);
  }
  return { scope: prefix.slice(0, -1), names: names.map((name) => name.slice(prefix.length)) };
}
