// How the lines of two jobs' sources correspond. Comments, spacing and empty lines do not count.
import { Buffer } from "node:buffer";
import { complete } from "../../base/pacer.ts";
import { keptLines, NOT_KEPT } from "../../diff/kept-lines.ts";
import { within } from "../../diff/lines.ts";
import type { Place } from "../../rtl/logic/syntax.ts";
import { tokenize } from "../../rtl/tokenize.ts";
import type { Sources } from "./sources.ts";

const MAX_COMPARISONS = 5_000_000;
const MAX_MACROS = 20;

interface CodeLine {
  line: number;
  tokens: string[];
}

/** The other side's line for each line of code. It `isLone` if it has none, and `line` is then where it would be. */
type Matches = Map<number, { line: number; isSame: boolean; isLone?: boolean }>;

function codeLines(sources: Sources | undefined, path: string): CodeLine[] | undefined {
  const file = sources?.file(path);
  if (!file) return undefined;
  const { texts, starts } = tokenize(file.text, true);
  const lines: CodeLine[] = [];
  for (const [index, text] of texts.entries()) {
    const start = starts[index] ?? 0;
    const last = lines.at(-1);
    const token = text.startsWith("`")
      ? text
          .replaceAll(/\/\/.*/g, "")
          .replaceAll(/\s+/g, " ")
          .trim()
      : text;
    if (last && start < file.lines.start(last.line + 1)) last.tokens.push(token);
    else lines.push({ line: file.lines.numberAt(start), tokens: [token] });
  }
  return lines;
}

/** What an edit of a line mostly leaves alone: its keyword, or its target. */
const headOf = ({ tokens }: CodeLine) =>
  tokens.slice(0, /^(?:assign|\.|else|end)$/.test(tokens[0] ?? "") ? 2 : 1).join(" ");

/** For each of `ours`, the index of the one of `theirs` with the same key. */
function matched(
  ours: CodeLine[],
  theirs: CodeLine[],
  key: (line: CodeLine) => string,
): Int32Array | undefined {
  const bytes = (lines: CodeLine[]) =>
    Buffer.from(lines.map((line) => `${key(line).replaceAll("\n", " ")}\n`).join(""));
  return complete(within(MAX_COMPARISONS, keptLines(bytes(theirs), bytes(ours))));
}

/** Pairs equal lines, then between those the lines that start alike, and then equally many that are left. */
function align(
  ours: CodeLine[],
  theirs: CodeLine[],
  keys: ((line: CodeLine) => string)[],
): [CodeLine, CodeLine][] {
  const [key, ...weaker] = keys;
  const inOrder = () =>
    ours.flatMap((line, at): [CodeLine, CodeLine][] => (theirs[at] ? [[line, theirs[at]]] : []));
  if (ours.length === 0 || theirs.length === 0) return [];
  if (keys.length < 2 && ours.length === theirs.length) return inOrder();
  const kept = key && matched(ours, theirs, key);
  if (!kept) return [];
  const pairs: [CodeLine, CodeLine][][] = [];
  let [from, theirFrom] = [0, 0];
  for (const [at, theirAt] of [...kept, theirs.length].entries()) {
    if (theirAt === NOT_KEPT) continue;
    pairs.push(align(ours.slice(from, at), theirs.slice(theirFrom, theirAt), weaker));
    const [line, other] = [ours[at], theirs[theirAt]];
    if (line && other) pairs.push([[line, other]]);
    [from, theirFrom] = [at + 1, theirAt + 1];
  }
  return pairs.flat();
}

const wholeOf = ({ tokens }: CodeLine) => tokens.join(" ");

function matchesOf(lines: CodeLine[], pairs: [CodeLine, CodeLine][]): Matches {
  const [others, matches]: [Map<CodeLine, CodeLine>, Matches] = [new Map(pairs), new Map()];
  let distance = 0;
  for (const each of lines) {
    const other = others.get(each);
    if (other) distance = other.line - each.line;
    matches.set(each.line, {
      line: Math.max(each.line + distance, 1),
      isSame: !!other && wholeOf(other) === wholeOf(each),
      isLone: !other,
    });
  }
  return matches;
}

export type Side = "ours" | "theirs";

export class Edits {
  readonly #sources: Record<Side, Sources | undefined>;
  readonly #files = new Map<string, Record<Side, Matches> | undefined>();
  #definitions: Map<string, Place[]> | undefined;

  constructor(ours: Sources | undefined, theirs: Sources | undefined) {
    this.#sources = { ours, theirs };
  }

  /** Where a line of one side stands on the other. Nothing is known of a file that only one side has. */
  across(side: Side, { path, line }: Place): { line: number; isSame: boolean; isLone?: boolean } {
    if (!this.#files.has(path)) this.#files.set(path, this.#compare(path));
    return this.#files.get(path)?.[side].get(line) ?? { line, isSame: true };
  }

  /** The first of some lines that the other side has otherwise, or not at all. */
  firstIn(side: Side, { at, endLine }: { at: Place; endLine: number }): Place | undefined {
    for (let { line } = at; line <= endLine; line++)
      if (!this.across(side, { ...at, line }).isSame) return { ...at, line };
    return undefined;
  }

  /** The changed `define of a macro that some of our lines use, directly or through another. */
  macroIn({ at, endLine }: { at: Place; endLine: number }): Place | undefined {
    const usedIn = (place: Place, to?: number) =>
      this.#sources.ours?.span(place, to).match(/(?<=`)\w+/g) ?? [];
    const names = new Set(usedIn(at, endLine));
    for (const name of names.values().take(MAX_MACROS)) {
      for (const place of this.#defined().get(name) ?? []) {
        if (!this.across("ours", place).isSame) return place;
        let last = place.line;
        while (
          this.#sources.ours
            ?.span({ ...place, line: last })
            .trimEnd()
            .endsWith("\\")
        )
          last++;
        for (const inner of usedIn(place, last)) names.add(inner);
      }
    }
    return undefined;
  }

  #isChanged(path: string): boolean {
    const { ours, theirs } = this.#sources;
    return ours?.kept.files.get(path)?.version !== theirs?.kept.files.get(path)?.version;
  }

  #defined(): Map<string, Place[]> {
    const { ours } = this.#sources;
    const paths = [...(ours?.kept.files.keys() ?? [])].filter(
      (path) => /\.s?v[hi]?$|\.(?:h|inc)$/.test(path) && this.#isChanged(path),
    );
    if (this.#definitions) return this.#definitions;
    this.#definitions = new Map();
    for (const path of paths) {
      const file = ours?.file(path);
      for (const { 1: name = "", index } of file?.text.matchAll(/`define[ \t]+(\w+)/g) ?? [])
        this.#definitions.set(name, [
          ...(this.#definitions.get(name) ?? []),
          { path, line: file?.lines.numberAt(index) ?? 1 },
        ]);
    }
    return this.#definitions;
  }

  #compare(path: string): Record<Side, Matches> | undefined {
    if (!this.#isChanged(path)) return undefined;
    const [ours, theirs] = [codeLines(this.#sources.ours, path), codeLines(this.#sources.theirs, path)];
    if (!ours || !theirs) return undefined;
    const pairs = align(ours, theirs, [wholeOf, headOf]);
    return {
      ours: matchesOf(ours, pairs),
      theirs: matchesOf(
        theirs,
        pairs.map(([a, b]) => [b, a]),
      ),
    };
  }
}
