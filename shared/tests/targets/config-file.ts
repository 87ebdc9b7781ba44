// Reads `bondpad.json`, and gives each mistake its line.
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import type { z } from "zod";
import { CallError } from "../../base/errors.ts";
import { formatBytes, KiB } from "../../base/limits.ts";
import { Lines } from "../../base/lines.ts";
import { map, type Work } from "../../base/pacer.ts";
import { clip, formatCount, nearestName } from "../../base/text.ts";
import { explain, nameOf } from "../../call/validation.ts";
import type { Files } from "../../files/files.ts";
import { olderText, sourceText } from "../../sources/source-text.ts";
import { CONFIG_FILE, configFile, type TargetEntry, targetEntry, targetKey } from "./config-schema.ts";

const MAX_BYTES = 256 * KiB;
const MAX_ENTRIES = 1000;
/** The parser is recursive. A correct file has four levels. */
const MAX_DEPTH = 16;

export interface ConfigEntry {
  key: string;
  /** Null hides. */
  value: TargetEntry | null;
  /** An error at the entry, or at one of its fields. */
  mistake(message: string, ...field: (string | number)[]): CallError;
}

function mistakeAt(line: number, message: string, details?: object): CallError {
  return new CallError("INVALID_ARGUMENT", `${CONFIG_FILE}:${line}: ${message}`, {
    path: CONFIG_FILE,
    line,
    ...details,
  });
}

export function* readConfig(files: Files): Work<ConfigEntry[]> {
  const text = textOf(files);
  if (text === undefined) return [];
  const lines = new Lines(text);
  const root = parse(text, lines);
  const lineOf = (node: Node) =>
    lines.numberAt((node.parent?.type === "property" ? node.parent : node).offset);
  const lineAt = (start: Node, path: PropertyKey[]) =>
    lineOf(
      findNodeAtLocation(
        start,
        path.map((step) => (typeof step === "number" ? step : String(step))),
      ) ?? start,
    );
  refuseDuplicates(root, lineOf);

  function checked<T>(
    schema: z.ZodType<T>,
    node: Node,
    value: unknown,
    owner: string,
    known: string[] = [],
  ): T {
    const { data, error } = schema.safeParse(value, { reportInput: true });
    if (!error) return data;
    // A mistyped key is the real cause of whatever else is wrong.
    const unknown = error.issues.find((issue) => issue.code === "unrecognized_keys");
    if (unknown) {
      const [key = ""] = unknown.keys;
      const nearest = SYNONYMS.get(key) ?? nearestName(key, known);
      const advice = key === "rtl" ? "Put its settings directly in a target." : `Did you mean ${nearest}?`;
      throw mistakeAt(lineAt(node, [key]), `${clip(key)} is not a key of ${owner}. ${advice}`, { nearest });
    }
    const [issue] = error.issues;
    const path = issue?.path ?? [];
    const subject = path.length > 0 ? `${nameOf(path)} of ${owner}` : owner;
    throw mistakeAt(lineAt(node, path), `${subject} ${issue && explain(issue)}.`);
  }

  // Each entry is checked alone, so that the work can pause between them.
  const targets = findNodeAtLocation(root, ["targets"]);
  const properties = targets?.type === "object" ? (targets.children ?? []) : [];
  const outer: unknown = properties.length > 0 ? { ...getNodeValue(root), targets: {} } : getNodeValue(root);
  checked(configFile, root, outer, "the file", Object.keys(configFile.shape));
  const excess = properties[MAX_ENTRIES];
  if (excess)
    throw mistakeAt(lineOf(excess), `The file can have ${formatCount(MAX_ENTRIES)} entries. Use globs.`);
  return yield* map(properties, ({ children: [name = root, node = root] = [] }): ConfigEntry => {
    const key = checked(targetKey, name, name.value, "A target's name");
    const owner = `the target ${clip(key)}`;
    if (node.type !== "object" && node.type !== "null")
      throw mistakeAt(lineOf(node), `${clip(key)} must be an object, or null to hide it.`);
    return {
      key,
      value: checked(targetEntry.nullable(), node, getNodeValue(node), owner, Object.keys(targetEntry.shape)),
      mistake: (message, ...field) => mistakeAt(lineAt(node, field), message),
    };
  });
}

/** What other tools call these, which no likeness of spelling would find. */
const SYNONYMS = new Map([
  ["cmd", "command"],
  ["run", "command"],
  ["dir", "cwd"],
  ["files", "sources"],
  ["junit", "results"],
  ["params", "parameters"],
  ["simulator", "engine"],
  ["tests", "targets"],
]);

function textOf(files: Files): string | undefined {
  const file = files.find(CONFIG_FILE);
  if (!file) {
    const misspelt = files.namesakes(CONFIG_FILE).find((path) => !path.includes("/"));
    if (misspelt === undefined) return undefined;
    throw mistakeAt(1, `The project has ${misspelt}. Rename it to ${CONFIG_FILE}, in lower case.`);
  }
  if (file.mode === "symlink")
    throw mistakeAt(1, "It is a link, which is never followed. Put the file there.");
  if (file.byteLength > MAX_BYTES)
    throw mistakeAt(
      1,
      `It comes to ${formatBytes(file.byteLength)}, and can have ${formatBytes(MAX_BYTES)}. Shorten it with globs.`,
    );
  const bytes = files.bytes(file);
  return ((file.isUtf8 ? undefined : olderText(bytes)) ?? sourceText(bytes)).replace(/^\ufeff/, "");
}

const SYNTAX: Record<string, string> = {
  InvalidSymbol: "This is not JSON. Put names and text in double quotes",
  InvalidEscapeCharacter: "A backslash in text must be doubled",
  InvalidCharacter: "Text cannot hold a tab or another control character. Escape it",
  PropertyNameExpected: "A key in double quotes is missing",
  ValueExpected: "A value is missing",
  ColonExpected: "A colon is missing",
  CommaExpected: "A comma is missing before this",
  CloseBraceExpected: "A } is missing",
  CloseBracketExpected: "A ] is missing",
  EndOfFileExpected: "The file goes on after its last }",
  UnexpectedEndOfComment: "A comment is not closed",
  UnexpectedEndOfString: "A closing quote is missing",
};

function parse(text: string, lines: Lines): Node {
  const scanner = createScanner(text, true);
  for (let depth = 0; scanner.getPosition() < text.length;) {
    scanner.scan();
    const mark = text[scanner.getTokenOffset()] ?? "";
    depth = Math.max(depth + Number(/[[{]/.test(mark)) - Number(/[\]}]/.test(mark)), 0);
    if (depth > MAX_DEPTH)
      throw mistakeAt(
        lines.numberAt(scanner.getTokenOffset()),
        "Brackets nest too deep here. Close those before it.",
      );
  }
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const message = SYNTAX[printParseErrorCode(first.error)] ?? "This is not valid JSON";
    throw mistakeAt(lines.numberAt(first.offset), `${message}.`);
  }
  if (!root) throw mistakeAt(1, 'The file is empty. Write {"targets": {}}, or remove it.');
  return root;
}

/** JSON would keep the last of two, and silently drop a target. */
function refuseDuplicates(node: Node, lineOf: (node: Node) => number): void {
  const seen = new Map<unknown, Node>();
  for (const child of node.children ?? []) {
    const key: unknown = child.type === "property" ? child.children?.[0]?.value : child;
    const earlier = seen.get(key);
    if (earlier)
      throw mistakeAt(
        lineOf(child),
        `${clip(String(key))} is also on line ${lineOf(earlier)}. Join the two, or rename one.`,
      );
    seen.set(key, child);
    refuseDuplicates(child, lineOf);
  }
}
