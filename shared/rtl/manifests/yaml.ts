// A manifest's YAML as plain data, with the lines that a message needs.
import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  parseDocument,
  type Scalar,
} from "yaml";
import { z } from "zod";
import { clip, formatCount } from "../../base/text.ts";

/** A number is kept as text, since it may have more digits than JavaScript's. */
export type Value = string | boolean | null | Value[] | Mapping;
export type Mapping = { [key: string]: Value };

export const isMapping = (value: unknown): value is Mapping =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** How a tool reads what YAML's versions disagree on. */
export interface Dialect {
  /** The value of a scalar that has no quotes. */
  plain(text: string): Value;
  /** A mapping, from the one that its `<<` names and from its own keys. */
  merge(inherited: Mapping, own: Mapping): Mapping;
}

/** What is wrong in a manifest. Whoever knows the file's path adds it. */
export class Mistake extends Error {
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

/** Each alias counts as all that it stands for, so that a few lines cannot grow without end. */
const MAX_VALUES = 200_000;
const MAX_DEPTH = 64;
/** The parser takes some hundred bytes of memory for each. A line that lists a file has about six. */
const MAX_TOKENS = 50_000;

function requireFewTokens(text: string): void {
  let [tokens, line] = [0, 1];
  for (const token of new Lexer().lex(text)) {
    if (token === "\n") line++;
    if (++tokens > MAX_TOKENS)
      throw new Mistake(`It has over ${formatCount(MAX_TOKENS)} YAML tokens. Split it into several.`, line);
  }
}

/** A mapping whose keys the user chooses. YAML reads an empty one as null. */
export const named = <T extends z.ZodType>(values: T) =>
  z
    .record(z.string(), values)
    .nullish()
    .transform((record) => new Map(Object.entries(record ?? {})));

export const listOf = <T extends z.ZodType>(items: T) =>
  z
    .array(items)
    .nullish()
    .transform((list) => list ?? []);

/** `lines` has the first line on which each scalar stands, and `size` counts the values. Throws a `Mistake`. */
export function readYaml<T extends z.ZodType>(text: string, dialect: Dialect, schema: T) {
  requireFewTokens(text);
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/^\uFEFF/, ""), {
    schema: "failsafe",
    uniqueKeys: false,
    prettyErrors: false,
    lineCounter,
  });
  const lineAt = (offset = 0) => Math.max(lineCounter.linePos(offset).line, 1);
  const lineOf = (node: unknown) => lineAt(isNode(node) ? node.range?.[0] : 0);
  const [error] = document.errors;
  if (error) throw new Mistake(`This is not YAML: ${clip(error.message, 200)}.`, lineAt(error.pos[0]));

  const lines = new Map<string, number>();
  const anchors = new Map<string, { value: Value; size: number; height: number }>();
  let [size, deepest] = [0, 0];

  function grow(node: unknown, values: number, depth: number): void {
    deepest = Math.max(deepest, depth);
    if (depth > MAX_DEPTH) throw new Mistake(`It nests more than ${MAX_DEPTH} deep.`, lineOf(node));
    if ((size += values) > MAX_VALUES)
      throw new Mistake(`With its aliases it has over ${formatCount(MAX_VALUES)} values.`, lineOf(node));
  }

  function read(node: unknown, depth: number): Value {
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor) throw new Mistake(`No anchor &${clip(node.source)} ends before this alias.`, lineOf(node));
      grow(node, anchor.size, depth + anchor.height);
      return anchor.value;
    }
    if (!isNode(node)) return null;
    if (node.tag?.startsWith("!"))
      throw new Mistake(`YAML takes ${clip(node.tag)} for a tag. Put the value in quotes.`, lineOf(node));
    const before = { size, deepest };
    deepest = 0;
    grow(node, 1, depth);
    const value = isScalar(node)
      ? readScalar(node)
      : isSeq(node)
        ? node.items.map((item) => read(item, depth + 1))
        : readMapping(isMap(node) ? node.items : [], depth + 1);
    if (node.anchor) anchors.set(node.anchor, { value, size: size - before.size, height: deepest - depth });
    deepest = Math.max(deepest, before.deepest);
    return value;
  }

  function readScalar(node: Scalar): Value {
    const written = node.source ?? "";
    // A long text costs as much as many short ones, wherever an alias repeats it.
    grow(node, written.length >> 6, 0);
    if (!lines.has(written)) lines.set(written, lineOf(node));
    return node.type === "PLAIN" && !node.tag?.endsWith(":str") ? dialect.plain(written) : written;
  }

  function readMapping(pairs: { key: unknown; value: unknown }[], depth: number): Mapping {
    const own = new Map<string, Value>();
    let inherited: Mapping | undefined;
    for (const pair of pairs) {
      const [key, value] = [read(pair.key, depth), read(pair.value, depth)];
      const name = isScalar(pair.key) ? pair.key.source : key;
      if (typeof name !== "string") throw new Mistake("A key must be text.", lineOf(pair.key));
      const parents = [value].flat();
      if (name !== "<<") own.set(name, value);
      else if (!parents.every(isMapping)) throw new Mistake("<< must name a mapping.", lineOf(pair.key));
      // Of several parents, the first wins.
      else inherited = Object.fromEntries(parents.toReversed().flatMap((parent) => Object.entries(parent)));
    }
    return inherited ? dialect.merge(inherited, Object.fromEntries(own)) : Object.fromEntries(own);
  }

  const parsed = schema.safeParse(read(document.contents, 0));
  if (parsed.success) return { content: parsed.data, lines, size };
  const { path, message } = deepestIssue(parsed.error.issues);
  const nodes = path.map((_, index) => document.getIn(path.slice(0, index + 1), true));
  const place = clip(path.map(String).join("."), 200) || "The file";
  throw new Mistake(`${place}: ${message.replace(/^Invalid \w+: /, "")}.`, lineOf(nodes.findLast(isNode)));
}

/** Of the forms that a value may take, the one that fitted furthest says best what is wrong. */
function deepestIssue([issue]: z.core.$ZodIssue[]): { path: PropertyKey[]; message: string } {
  if (issue?.code !== "invalid_union") return issue ?? { path: [], message: "is not valid" };
  const [best] = issue.errors.map(deepestIssue).toSorted((a, b) => b.path.length - a.path.length);
  return best ? { path: [...issue.path, ...best.path], message: best.message } : issue;
}
