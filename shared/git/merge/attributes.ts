// What `.gitattributes` files say of a path, as far as a merge asks.
import { Buffer } from "node:buffer";
import { RE2JS } from "re2js";
import { formatBytes, KiB } from "../../base/limits.ts";
import { type Work, workOf } from "../../base/pacer.ts";
import { ancestors } from "../../base/paths.ts";
import { asBuffer } from "../../base/text.ts";
import { translate } from "../objects/ignore.ts";
import type { Repository } from "../objects/repository.ts";
import { mergeTooComplex } from "./terms.ts";

const MERGE_ATTRIBUTES = ["merge", "diff", "conflict-marker-size"] as const;

/** True for `name`, false for `-name`, a text for `name=text`, and undefined if nothing is said. */
type State = boolean | string | undefined;
export type PathAttributes = Partial<Record<(typeof MERGE_ATTRIBUTES)[number], State>>;
export type Attributes = (path: string) => Work<PathAttributes>;

const MAX_ATTRIBUTES_BYTES = 256 * KiB;
/** Git skips a longer line. */
const MAX_LINE_BYTES = 2047;

/** A match costs up to the length of the pattern times that of the path. */
const COST_PER_STEP = 20_000;

/** A line's attributes, the last one first, since it wins. */
type Settings = [name: string, state: State][];

interface Rule {
  pattern: string;
  settings: Settings;
  matches?: (path: string) => boolean;
}

/** Git reads the working tree's attributes, as they are before the merge. */
export function attributesIn(repository: Repository): Attributes {
  const { files } = repository;
  if (repository.attributesOf)
    return (path) =>
      workOf(() => Object.fromEntries(repository.attributesOf?.(path, MERGE_ATTRIBUTES) ?? []));
  return attributesFrom((path) => {
    const file = files.find(path);
    if (!file || file.mode === "symlink") return undefined;
    if (file.byteLength <= MAX_ATTRIBUTES_BYTES) return files.bytes(file);
    throw mergeTooComplex(`${path} is over ${formatBytes(MAX_ATTRIBUTES_BYTES)}.`);
  });
}

export function attributesFrom(read: (path: string) => Uint8Array | undefined): Attributes {
  const macros = new Map([["binary", settingsOf("-diff -merge -text") ?? []]]);
  const known = new Map<string, Rule[]>();
  function rulesIn(prefix: string): Rule[] {
    const rules = parseRules(read(`${prefix}.gitattributes`) ?? new Uint8Array());
    const isMacro = ({ pattern }: Rule) => /^\[attr\]./.test(pattern);
    // Only the top file may define macros.
    if (prefix === "")
      for (const { pattern, settings } of rules.filter(isMacro)) macros.set(pattern.slice(6), settings);
    const isRelevant = ([name]: Settings[number]) =>
      macros.has(name) || MERGE_ATTRIBUTES.some((each) => each === name);
    return rules.filter((rule) => !isMacro(rule) && rule.settings.some(isRelevant)).toReversed();
  }

  let cost = 0;
  return function* (path) {
    const prefixes = ["", ...ancestors(path).map((folder) => `${folder}/`)];
    for (const prefix of prefixes.filter((each) => !known.has(each))) {
      known.set(prefix, rulesIn(prefix));
      yield;
    }
    const states = new Map<string, State>();
    for (const prefix of prefixes.toReversed()) {
      // Patterns match bytes.
      const rest = Buffer.from(path.slice(prefix.length)).toString("latin1");
      for (const rule of known.get(prefix) ?? []) {
        if ((cost += rule.pattern.length * rest.length) > COST_PER_STEP) {
          cost = 0;
          yield;
        }
        if ((rule.matches ??= matcherOf(rule.pattern))(rest)) apply(rule.settings, states, macros);
      }
    }
    return Object.fromEntries(MERGE_ATTRIBUTES.map((name) => [name, states.get(name)]));
  };
}

/** Applies a rule's attributes, except those that are already decided. A macro that is set expands in its place. */
function apply(settings: Settings, states: Map<string, State>, macros: Map<string, Settings>): void {
  const pending = settings.toReversed();
  for (let setting = pending.pop(); setting; setting = pending.pop()) {
    const [name, state] = setting;
    if (states.has(name)) continue;
    states.set(name, state);
    if (state === true) pending.push(...(macros.get(name) ?? []).toReversed());
  }
}

function matcherOf(pattern: string): (path: string) => boolean {
  // Unlike in a `.gitignore`, a space at the end counts.
  const source = translate(pattern.replace(/(?<!\\) $/, "\\ "), MAX_LINE_BYTES);
  const expression = source !== undefined && RE2JS.compile(source);
  return (path) => expression && expression.testExact(path);
}

const LINE = /^[ \t\r]*(?:"((?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})*)"|([^ \t\r#][^ \t\r]*))(.*)$/s;

function parseRules(bytes: Uint8Array): Rule[] {
  const text = asBuffer(bytes).toString("latin1");
  return text
    .replace(/^\xef\xbb\xbf/, "")
    .split(/\r?\n/)
    .flatMap((line) => {
      const [, quoted, plain, rest = ""] = (line.length <= MAX_LINE_BYTES && LINE.exec(line)) || [];
      const [pattern, settings] = [quoted === undefined ? plain : unquote(quoted), settingsOf(rest)];
      return pattern && settings && !pattern.startsWith("!") ? { pattern, settings } : [];
    });
}

/** Undoes C-style quoting. No path has a control character, so a tab can stand for all of them. */
const unquote = (quoted: string) =>
  quoted.replaceAll(/\\(\d{3}|.)/g, (_, escaped: string) =>
    escaped.length === 3 ? String.fromCharCode(Number.parseInt(escaped, 8)) : escaped.replace(/[a-z]/, "\t"),
  );

/** Parses a line's attributes. Undefined if a name is invalid, since Git then ignores the line. */
function settingsOf(text: string): Settings | undefined {
  const settings: Settings = [];
  for (const word of text.match(/[^ \t\r]+/g) ?? []) {
    const [, sign, name, value] = /^([-!]?)([\w.][-\w.]*)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined) return undefined;
    settings.unshift([name, sign === "!" ? undefined : sign === "-" ? false : (value ?? true)]);
  }
  return settings;
}
