import { RE2JS } from "re2js";
import { CallError } from "../../base/errors.ts";
import { formatBytes, KiB } from "../../base/limits.ts";
import { complete, forEach, map, type Work } from "../../base/pacer.ts";
import { decode } from "../../base/text.ts";
import type { Files } from "../../files/files.ts";
import { isPattern } from "../../rtl/settings.ts";

export const MAX_IGNORE_BYTES = 256 * KiB;

/** The most pattern text in one regular expression. Testing a path costs up to this length times the path's. */
const GROUP_LENGTH = 4 * KiB;

/** Neighbouring rules that all ignore, or all keep. */
interface Group {
  ignores: boolean;
  expression: RE2JS;
}

type TextOf = (path: string) => string | undefined;

/** Tells which paths the `.gitignore` files cover. `textOf` gives such a file's text, if there is one. */
export function ignoreMatcher(textOf: TextOf): (path: string) => boolean {
  const ignores = pausingMatcher(textOf);
  return (path) => complete(ignores(path));
}

function pausingMatcher(textOf: TextOf) {
  const rulesIn = memoize((prefix) => parseRules(textOf(`${prefix}.gitignore`) ?? ""));
  const folderIgnored = memoize((folder) => ignores(folder));

  /** Whether a path is ignored. A folder's path must end in `/`. */
  function* ignores(path: string): Work<boolean> {
    const parent = parentOf(path);
    // Nothing inside an ignored folder can be kept.
    if (parent !== "" && (yield* folderIgnored(parent))) return true;
    for (let prefix = parent; ; prefix = parentOf(prefix)) {
      for (const group of yield* rulesIn(prefix)) {
        if (group.expression.testExact(path.slice(prefix.length))) return group.ignores;
        yield;
      }
      if (prefix === "") return false;
    }
  }
  return ignores;
}

export function ignoredIn(files: Files): (path: string) => Work<boolean> {
  return pausingMatcher((path) => {
    const file = files.find(path);
    if (!file || file.mode === "symlink") return undefined;
    if (file.byteLength <= MAX_IGNORE_BYTES) return decode(files.bytes(file));
    throw ignoreFileTooLarge(path);
  });
}

export const ignoreFileTooLarge = (path: string): CallError =>
  new CallError("COMPLEXITY_LIMIT_EXCEEDED", `${path} is over ${formatBytes(MAX_IGNORE_BYTES)}. Shorten it.`);

const parentOf = (path: string) => path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);

function memoize<T>(compute: (key: string) => Work<T>): (key: string) => Work<T> {
  const known = new Map<string, T>();
  return function* (key) {
    const value = known.get(key) ?? (yield* compute(key));
    known.set(key, value);
    return value;
  };
}

/**
 * The last rule first. On RE2, since the usual library backtracks, and one line such as `*a*a*a*a*a*a*b`
 * would stall a project.
 */
function* parseRules(text: string): Work<Group[]> {
  const runs: { ignores: boolean; source: string }[] = [];
  yield* forEach(text.replace(/^\ufeff/, "").split(/\r?\n/), (line) => {
    const ignores = !line.startsWith("!");
    const pattern = line.startsWith("#") ? undefined : translate(ignores ? line : line.slice(1));
    if (pattern === undefined) return;
    const last = runs.at(-1);
    if (last?.ignores === ignores && last.source.length < GROUP_LENGTH) last.source += `|${pattern}`;
    else runs.push({ ignores, source: pattern });
  });
  return yield* map(runs.toReversed(), ({ ignores, source }) => ({
    ignores,
    expression: RE2JS.compile(source),
  }));
}

const TOKEN = /\\[^]|\[[!^]?\]?(?:\[:[a-z]+:\]|\\[^]|[^\]\\[]|\[(?!:))*\]|\*+|[^]/gu;

/** Turns a line of `.gitignore` into a regular expression. Undefined for a line that matches nothing. */
export function translate(line: string, maxLength = KiB): string | undefined {
  if (line.length > maxLength) return undefined;
  const tokens: string[] = [...(line.match(TOKEN) ?? [])];
  while (tokens.at(-1) === " ") tokens.pop();
  const onlyFolders = tokens.at(-1) === "/" && tokens.pop();
  const anyDepth = !tokens.includes("/");
  if (tokens[0] === "/") tokens.shift();
  if (tokens.length === 0 || tokens.includes("[") || tokens.includes("\\")) return undefined;

  const spansFolders = (at: number) =>
    tokens[at]?.startsWith("**") && (tokens[at - 1] ?? "/") === "/" && (tokens[at + 1] ?? "/") === "/";
  const parts = tokens.map((token, at) => {
    if (spansFolders(at)) return at === tokens.length - 1 ? ".*[^/]" : "(?:.*/)?";
    if (spansFolders(at - 1)) return "";
    // A lone star must not match the nothing after a folder's slash.
    if (token.startsWith("*"))
      return at === tokens.length - 1 && (tokens[at - 1] ?? "/") === "/" ? "[^/]+" : "[^/]*";
    if (token === "?") return "[^/]";
    return token.startsWith("[") ? characterSet(token) : RE2JS.quote(token.replace(/^\\/, ""));
  });
  const pattern = `${anyDepth ? "(?:.*/)?" : ""}${parts.join("")}${onlyFolders ? "/" : "/?"}`;
  return line.includes("[") && !isPattern(pattern) ? undefined : pattern;
}

function characterSet(token: string): string {
  const negated = /^\[[!^]/.test(token);
  const members = token
    .slice(negated ? 2 : 1, -1)
    .replaceAll(/\\([^])/gu, (escaped, character: string) =>
      /[\]\\^-]/.test(character) ? escaped : character,
    )
    .replace(/^[\]-]/, "\\$&");
  return `[${negated ? "^/" : ""}${members}]`;
}
