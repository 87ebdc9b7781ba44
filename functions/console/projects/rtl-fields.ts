// The everyday keys of the setting `rtl` as text in fields. The other keys stay JSON.
import { CallError, invalidArgument } from "../../../shared/base/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../../shared/base/json.ts";
import { validate } from "../../../shared/call/validation.ts";
import { rtlSettings } from "../../../shared/rtl/settings.ts";

interface Codec {
  write(value: unknown): string;
  /** Takes lines that are trimmed and not empty. */
  read(lines: string[]): unknown;
}

const single: Codec = { write: String, read: ([line]) => line };
const list: Codec = { write: (value) => [value].flat().join("\n"), read: (lines) => [...new Set(lines)] };

/** `NAME=value`, or for a define that is only set, `NAME`. */
const pairs: Codec = {
  write: (values) =>
    Object.entries(isObject(values) ? values : {})
      .map(([name, value]) => (value === true ? name : `${name}=${String(value)}`))
      .join("\n"),
  read: (lines) =>
    Object.fromEntries(
      lines.map((line) => {
        const [, name = "", value] = /^([^=]*)(?:=(.*))?$/s.exec(line) ?? [];
        const text = value?.trim();
        return [
          name.trim(),
          text !== undefined && /^(?:0|-?[1-9]\d{0,14})$/.test(text) ? Number(text) : (text ?? true),
        ];
      }),
    ),
};

const CODECS: Record<string, Codec> = {
  top: single,
  testbench: single,
  fileList: single,
  includeDirs: list,
  sources: list,
  exclude: list,
  defines: pairs,
  parameters: pairs,
};

export const OTHER_KEYS = Object.keys(rtlSettings.shape).filter((key) => !(key in CODECS));

function read(codec: Codec, text: string): unknown {
  const lines = text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean);
  return lines.length > 0 ? codec.read(lines) : undefined;
}

/** A value that its field would not give back exactly, such as a define that is `false`, stays in the JSON. */
export function toFields(rtl: JsonObject) {
  const fields: Record<string, string> = {};
  const rest: JsonObject = {};
  for (const [key, value] of Object.entries(rtl)) {
    const codec = CODECS[key];
    if (codec && JSON.stringify(read(codec, codec.write(value))) === JSON.stringify(value))
      fields[key] = codec.write(value);
    else rest[key] = value;
  }
  return { fields, rest };
}

function readJson(text: string): JsonObject {
  try {
    const typed = parseJson(text.trim() || "{}", "The text");
    if (isObject(typed)) return validate(rtlSettings, typed);
  } catch (error) {
    throw error instanceof CallError ? invalidArgument("rtl", error.message) : error;
  }
  throw invalidArgument("rtl", 'Give a JSON object, such as {"passOn": "finish"}.');
}

/** The field `rtl` holds the JSON. A mistake names its field. */
export function fromFields(fields: Record<string, string>): JsonObject {
  const rest = readJson(fields.rtl ?? "");
  const filled = Object.entries(CODECS)
    .map(([key, codec]) => [key, read(codec, fields[key] ?? "")] as const)
    .filter(([, value]) => value !== undefined);
  const [twice] = filled.find(([key]) => key in rest) ?? [];
  if (twice) throw invalidArgument(twice, `${twice} is set in the JSON below too. Keep one of the two.`);
  return { ...rest, ...validate(rtlSettings, Object.fromEntries(filled)) };
}

/** The merge patch that turns one value into another. */
export function patchBetween(before: unknown, after: unknown): unknown {
  if (!isObject(before) || !isObject(after)) return after;
  return Object.fromEntries([
    ...Object.keys(before).map((key) => [key, null]),
    ...Object.entries(after).map(([key, value]) => [key, patchBetween(before[key], value)]),
  ]);
}
