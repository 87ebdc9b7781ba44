// Expands make's variables, and those of its functions that name files and tops.
import { posix } from "node:path";

/** Stands for a value that only running `make` would give. */
export const UNKNOWN = "\u0001";

const MAX_DEPTH = 20;
/** The most characters that one expansion goes through. */
const MAX_COST = 200_000;

export const words = (text: string): string[] => text.split(/\s+/).filter(Boolean);

const each = (text: string, convert: (word: string) => string) => words(text).map(convert).join(" ");
const same = (text = "") => text;

const FUNCTIONS = new Map<string, (first?: string, second?: string, third?: string) => string>([
  ...["abspath", "realpath", "wildcard", "strip", "sort"].map((name) => [name, same] as const),
  ["addprefix", (prefix = "", text = "") => each(text, (word) => prefix.trim() + word)],
  ["addsuffix", (suffix = "", text = "") => each(text, (word) => word + suffix.trim())],
  ["dir", (text = "") => each(text, (word) => `${posix.dirname(`${word}.`)}/`)],
  ["notdir", (text = "") => each(text, (word) => posix.basename(word))],
  ["firstword", (text = "") => words(text)[0] ?? ""],
  ["lastword", (text = "") => words(text).at(-1) ?? ""],
  [
    "filter",
    (kept = "", text = "") =>
      words(text)
        .filter((word) => words(kept).includes(word))
        .join(" "),
  ],
  ["findstring", (part = "", text = "") => (text.includes(part) ? part : "")],
]);

/** `lookUp` gives a variable's text, which is expanded in turn. */
export function expand(text: string, lookUp: (name: string) => string | undefined): string {
  let cost = 0;

  function reference(inside: string, depth: number): string {
    const [name = ""] = inside.split(/\s/, 1);
    if (name === inside)
      return name.includes("=") ? UNKNOWN : within(lookUp(within(name, depth)) ?? "", depth);
    const rest = within(inside.slice(name.length + 1), depth);
    if (name === "shell") return rest.trim() === "pwd" ? (lookUp("CURDIR") ?? "") : UNKNOWN;
    const parts = rest.split(",", 3);
    // A function's result may be as long as the product of its arguments.
    cost += (parts[0]?.length ?? 0) * words(parts[1] ?? "").length;
    return (cost > MAX_COST ? undefined : FUNCTIONS.get(name)?.(...parts)) ?? UNKNOWN;
  }

  function within(source: string, depth: number): string {
    if (depth > MAX_DEPTH || (cost += 10 + source.length) > MAX_COST) return UNKNOWN;
    let [result, from] = ["", 0];
    for (let at = source.indexOf("$"); at !== -1; at = source.indexOf("$", from)) {
      const end = closerOf(source, at + 1);
      result += source.slice(from, at);
      result += end === at + 1 ? UNKNOWN : reference(source.slice(at + 2, end), depth + 1);
      from = end + 1;
    }
    return result + source.slice(from);
  }
  return within(text, 0);
}

/** The bracket that closes the one at an index, or the index itself if there is none at it. */
function closerOf(text: string, open: number): number {
  const closer = text[open] === "(" ? ")" : text[open] === "{" ? "}" : undefined;
  if (closer === undefined) return open;
  let at = open;
  for (let depth = 0; at < text.length; at++) {
    if (text[at] === text[open]) depth++;
    else if (text[at] === closer && --depth === 0) break;
  }
  return at;
}
