// The two ways to find a query in a text. Both take time in proportion to the text.
import { RE2JS, RE2JSException } from "re2js";
import { CallError } from "../base/errors.ts";
import { Lines } from "../base/lines.ts";
import { isCostlyToCompile } from "../base/regex-size.ts";
import { clip } from "../base/text.ts";
import { occurrences } from "../files/occurrences.ts";
import { findInLongLine } from "./long-lines.ts";

export interface Query {
  query: string;
  regex?: boolean;
  ignoreCase?: boolean;
  wholeWord?: boolean;
}

/** A match. Without `length`, it is the offset at which this call's budget ran out. */
export interface MatchRange {
  offset: number;
  length?: number;
}

/** Yields the matches in a text, and undefined wherever its caller may pause. */
export type Matcher = (text: string, from: number, path: string) => Iterable<MatchRange | void>;

export const matcherFor = (query: Query): Matcher =>
  query.regex ? regexMatcher(query) : literalMatcher(query);

/** `$` is a letter in Verilog: `time` is no whole word in `$time`. */
const isWordPart = (character = "") => /[\w$]/.test(character);

/** Keeps every offset: `İ` alone would grow, and `ς` is a `σ` that depends on its place. */
const foldCase = (text: string) => text.replaceAll("İ", "i").toLowerCase().replaceAll("ς", "σ");

export function literalMatcher({ query, ignoreCase, wholeWord }: Query) {
  const wanted = ignoreCase ? foldCase(query) : query;
  const { length } = wanted;
  return function* (text: string, from: number): Generator<Required<MatchRange> | void> {
    let [free, seen] = [from, 0];
    for (const offset of occurrences(ignoreCase ? foldCase(text) : text, wanted, {
      from,
      overlap: Boolean(wholeWord),
    })) {
      if (++seen % 1024 === 0) yield;
      if (offset < free || (wholeWord && (isWordPart(text[offset - 1]) || isWordPart(text[offset + length]))))
        continue;
      free = offset + length;
      yield { offset, length };
    }
  };
}

/** A search costs at most the expression's size for each character that it passes. */
const MAX_PROGRAM_SIZE = 2000;
const MAX_COST = 60_000_000;
/** The highest cost that RE2JS is given at once, and the cost between two chances to pause. */
const [MAX_COST_IN_LINE, COST_PER_STEP] = [500_000, 20_000];

/** As in `grep`, an expression matches within a line, so `$` works before CRLF too. */
function regexMatcher({ query, ignoreCase, wholeWord }: Query): Matcher {
  const flags = ignoreCase ? RE2JS.CASE_INSENSITIVE : 0;
  if (isCostlyToCompile(query, ignoreCase)) throw tooLarge();
  const plain = compile(query, flags);
  const expression = wholeWord ? compile(`\\b(?:${query})\\b`, flags) : plain;
  const size = expression.programSize();
  if (size > MAX_PROGRAM_SIZE) throw tooLarge();

  let [spent, pausedAt] = [0, 0];
  return function* (text, from, path): Generator<MatchRange | void, void, void> {
    const lines = new Lines(text);
    for (let number = lines.numberAt(from); number <= lines.count; number++) {
      const [start, line] = [lines.start(number), lines.text(number)];
      if (line.length * size > MAX_COST) throw lineTooLong(path, number);
      for (let at = Math.max(from - start, 0); at <= line.length;) {
        if (spent > MAX_COST) return yield { offset: start + at };
        if (spent - pausedAt > COST_PER_STEP) {
          pausedAt = spent;
          yield;
        }
        const cost = (line.length - at + 1) * size;
        spent += cost;
        const found: [number, number] | undefined =
          cost > MAX_COST_IN_LINE
            ? yield* findInLongLine(expression, line, at)
            : findInLine(expression, line, at);
        if (!found) break;
        const [first, end] = found;
        yield { offset: start + first, length: end - first };
        at = end > first ? end : end + ((line.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
      }
    }
  };
}

function findInLine(expression: RE2JS, line: string, from: number): [number, number] | undefined {
  // Telling whether a line matches is much cheaper than telling where.
  if (from === 0 && !expression.test(line)) return undefined;
  const matcher = expression.matcher(line);
  return matcher.find(from) ? [matcher.start(), matcher.end()] : undefined;
}

const tooLarge = () =>
  new CallError(
    "COMPLEXITY_LIMIT_EXCEEDED",
    "This regular expression is too large. Shorten it, or lower its {n} counts.",
  );

function compile(source: string, flags: number): RE2JS {
  try {
    return RE2JS.compile(source, flags);
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    const message = `query is not a valid regular expression (${clip(error.message, 160)}). The syntax is RE2's, without look-around or back-references. For plain text, leave regex out.`;
    throw new CallError("INVALID_ARGUMENT", message, { argument: "query" });
  }
}

function lineTooLong(path: string, line: number): CallError {
  const message = `Line ${line} of ${path} is too long for this regular expression. Simplify it, or leave that file out with paths or glob.`;
  return new CallError("COMPLEXITY_LIMIT_EXCEEDED", message, { path, line });
}
