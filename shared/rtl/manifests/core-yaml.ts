// YAML as FuseSoC reads it: PyYAML's scalars, which follow YAML 1.1, and a merge of its own.
import { type Dialect, isMapping, type Mapping, type Value } from "./yaml.ts";

const INTEGER = /^([-+]?)(0b[01]+|0x[\da-fA-F]+|0[0-7]*|[1-9]\d*(?::[0-5]?\d)*)$/;
/** Without a point, or without a sign in its exponent, a number such as `1e3` is text. */
const REAL = /^(?:[-+]?\d+\.\d*|\.\d+)(?:[eE][-+]\d+)?$/;
const MAX_DIGITS = 1100;

/** As Python prints a float, which keeps it real in Verilog. */
export const realText = (value: number): string => String(value).replace(/^-?\d+$/, "$&.0");

function plain(text: string): Value {
  if (/^(?:~|null|Null|NULL|)$/.test(text)) return null;
  if (/^(?:[Yy]es|YES|[Tt]rue|TRUE|[Oo]n|ON)$/.test(text)) return true;
  if (/^(?:[Nn]o|NO|[Ff]alse|FALSE|[Oo]ff|OFF)$/.test(text)) return false;
  if (text.length > MAX_DIGITS || !/^[-+.]?\d/.test(text)) return text;
  const bare = text.replaceAll("_", "");
  const [, sign, digits] = INTEGER.exec(bare) ?? [];
  if (digits === undefined) return REAL.test(bare) ? realText(Number(bare)) : text;
  const parts = digits.replace(/^0(?=\d)/, "0o").split(":");
  const value = parts.reduce((sum, part) => sum * 60n + BigInt(part), 0n);
  return String(sign === "-" ? -value : value);
}

/** Mappings merge at every depth. At the first, a list replaces the inherited one unless it is an `_append`. */
function merge(inherited: Mapping, own: Mapping, joinsLists = false): Mapping {
  const merged = new Map(Object.entries(inherited));
  for (const [key, value] of Object.entries(own)) {
    const earlier = merged.get(key);
    if (isMapping(earlier) && isMapping(value)) merged.set(key, merge(earlier, value, true));
    else if (Array.isArray(earlier) && Array.isArray(value) && (joinsLists || key.endsWith("_append")))
      merged.set(key, [...earlier, ...value]);
    else merged.set(key, value);
  }
  return Object.fromEntries(merged);
}

export const FUSESOC: Dialect = { plain, merge };

/** Adds each list `x_append` to the list `x` beside it, at any depth. */
export function withAppends(value: Value): Value {
  if (Array.isArray(value)) return value.map(withAppends);
  if (!isMapping(value)) return value;
  const entries = new Map(Object.entries(value).map(([key, each]) => [key, withAppends(each)]));
  for (const [key, more] of entries) {
    if (!key.endsWith("_append") || !Array.isArray(more)) continue;
    const name = key.slice(0, -"_append".length);
    const list = entries.get(name) ?? [];
    if (Array.isArray(list)) entries.set(name, [...list, ...more]);
    entries.delete(key);
  }
  return Object.fromEntries(entries);
}
