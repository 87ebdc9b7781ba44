import { CallError } from "./errors.ts";
import { MAX_JSON_DEPTH, MAX_JSON_KEYS, MAX_JSON_VALUES } from "./limits.ts";
import { formatCount } from "./text.ts";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Parses a caller's JSON. `what` names it in the refusal. */
export function parseJson(text: string, what: string): unknown {
  // Parsing and validating cannot pause, so a text that would take too long is refused first.
  const excess = excessIn(text);
  if (excess)
    throw new CallError("INVALID_ARGUMENT", `${what} holds more than ${excess}. Send it in smaller calls.`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const place = /at position \d+/.exec(String(error));
    throw new CallError(
      "INVALID_ARGUMENT",
      `${what} is not valid JSON${place ? ` ${place[0]}` : ""}. Mend it and resend.`,
    );
  }
  if (nestsDeeperThan(value, MAX_JSON_DEPTH)) {
    throw new CallError(
      "INVALID_ARGUMENT",
      `${what} nests more than ${MAX_JSON_DEPTH} levels deep. Flatten it.`,
    );
  }
  return value;
}

const [QUOTE, BACKSLASH, COLON, COMMA, BRACKET, BRACE] = Array.from('"\\:,[{', (mark) => mark.charCodeAt(0));

/** Each value but the outermost follows a comma or an opening bracket, and a colon follows each key. */
function excessIn(text: string): string | undefined {
  if (text.length <= 4 * MAX_JSON_KEYS) return undefined;
  const names = new Set<string>();
  for (let [at, values, opening, closing] = [0, 0, 0, 0]; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      opening = at;
      at = closing = closingQuote(text, at);
    } else if (code === COLON) {
      if (names.add(text.slice(opening, closing)).size > MAX_JSON_KEYS)
        return `${formatCount(MAX_JSON_KEYS)} different keys`;
      opening = closing;
    } else if ((code === COMMA || code === BRACKET || code === BRACE) && ++values > MAX_JSON_VALUES)
      return `${formatCount(MAX_JSON_VALUES)} values`;
  }
  return undefined;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let escapes = 0;
    while (text.charCodeAt(at - escapes - 1) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return at;
  }
  return text.length;
}

/** Reads back an object that Bondpad stored itself. */
export function parseStoredObject(text: string): JsonObject {
  const value: unknown = JSON.parse(text);
  if (!isObject(value)) throw new TypeError("A stored value is not a JSON object");
  return value;
}

export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeperThan(child, levels - 1));
}

/** The same text for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, child: unknown) =>
    isObject(child)
      ? Object.fromEntries(Object.entries(child).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : child,
  );
}

/** JSON Merge Patch (RFC 7396). The map keeps a key named `__proto__` an ordinary key. */
export function mergePatch(target: unknown, patch: JsonObject): JsonObject {
  const merged = new Map(isObject(target) ? Object.entries(target) : []);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, isObject(value) ? mergePatch(merged.get(key), value) : value);
  }
  return Object.fromEntries(merged);
}
