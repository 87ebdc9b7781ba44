import { RE2JS } from "re2js";
import { z } from "zod";

/**
 * Globs run on RE2, in linear time: the usual libraries build backtracking expressions, which a pattern
 * such as `*a*a*a*a*a*a*b` stalls. As in `.gitignore`, a pattern without `/` matches at any depth.
 */
export function globMatcher(pattern: string): (path: string) => boolean {
  const expression = RE2JS.compile(translate(pattern));
  return (path) => expression.testExact(path);
}

/** Whether a path matches any of some globs. One without wildcards also stands for the folder of that name. */
export function anyPathMatcher(patterns: string[]): (path: string) => boolean {
  if (patterns.length === 0) return () => false;
  const each = patterns.map(
    (pattern) =>
      translate([".", "./", "/"].includes(pattern) ? "**" : pattern) +
      (/[*?[{]/.test(pattern) ? "" : "(?:/.*)?"),
  );
  const expression = RE2JS.compile(each.join("|"));
  return (path) => expression.testExact(path);
}

/** The start that every path matching a glob shares, so that a scan can skip the rest. */
export function globPrefix(pattern: string): string {
  return pattern.includes("/") ? (/^[^*?[{]*/.exec(fromRoot(pattern))?.[0] ?? "") : "";
}

export const glob = z
  .string()
  .max(512, { abort: true })
  .overwrite((pattern) => pattern.replaceAll("\\", "/"))
  .refine(compiles, "is not a valid glob. Use *, **, ?, [a-z] and {a,b}, and close each bracket");

function compiles(pattern: string): boolean {
  try {
    globMatcher(pattern);
    return true;
  } catch {
    return false;
  }
}

const fromRoot = (pattern: string) => pattern.replace(/^(?:\.?\/)+/, "");

const WILDCARDS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

function translate(pattern: string): string {
  let openBraces = 0;
  const body = fromRoot(pattern)
    .replace(/\/$/, "/**")
    .replaceAll(/\*\*\/|\*\*|\[[!^]?[^\]]+\]|[^]/gu, (token) => {
      if (token === "{" || token === "}") openBraces += token === "{" ? 1 : -1;
      if (token === "{") return "(?:";
      if (token === "}") return ")";
      if (token === "," && openBraces > 0) return "|";
      // A negated set leaves out `/` too, which must not start a range with a leading `-`.
      if (token.startsWith("[")) return token.replace(/^\[[!^]-/, "[!\\-").replace(/^\[[!^]/, "[^/");
      return WILDCARDS[token] ?? RE2JS.quote(token);
    });
  return pattern.includes("/") ? body : `(?:.*/)?${body}`;
}
