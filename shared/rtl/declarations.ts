// Lists of ports and parameters. Both are entries of the form: keyword, type, name, dimensions, default.
import type { Code, TokenSpan } from "./code.ts";
import { isKeyword, VERILOG_KEYWORDS } from "./keywords.ts";

export const DIRECTIONS = ["input", "output", "inout", "ref"] as const;
export type Direction = (typeof DIRECTIONS)[number];

export interface Port {
  name: string;
  /** Null for an interface port, and where the file does not say. */
  direction: Direction | null;
  type: string;
  /** The unpacked dimensions, which stand after the name. */
  dimensions?: string;
}

export interface Parameter {
  name: string;
  type: string;
  dimensions?: string;
  default: string | null;
  local?: true;
}

/** Where in the file something is written, which orders what several readings find. */
export type Placed<T> = T & { offset: number };

interface Entry {
  keyword: string | undefined;
  type: string;
  name: string;
  dimensions: { dimensions?: string };
  value: string | null;
  offset: number;
}

export function readPorts(code: Code, list: TokenSpan): Placed<Port>[] {
  let previous: Pick<Port, "direction" | "type"> = { direction: null, type: "" };
  return entries(code, list, DIRECTIONS).map(({ keyword, type, name, dimensions, offset }) => {
    if (name.startsWith("`")) return { name, direction: null, type: "", offset };
    const direction = DIRECTIONS.find((each) => each === keyword);
    // A bare name repeats the port before it. A type alone keeps the direction, unless it names an interface.
    if (direction) previous = { direction, type };
    else if (type !== "") previous = { direction: mayBeInterface(type) ? null : previous.direction, type };
    return { name, ...previous, ...dimensions, offset };
  });
}

const mayBeInterface = (type: string) =>
  /^(?:[\w$]+|`?[\w$]+ ?\. ?`?[\w$]+)$/.test(type) && (type === "interface" || !isKeyword(type));

const TYPE_KEYWORDS = new Set(
  `interface ref var wire tri wand wor uwire interconnect reg logic bit byte shortint int longint integer time
  real realtime shortreal string event struct enum`.split(/\s+/),
);

/** Whether a statement that starts here may declare a net, a variable or an interface port. */
export const mayStartType = (code: Code, index: number): boolean =>
  TYPE_KEYWORDS.has(code.at(index)) || !isKeyword(code.at(index));

/** A declaration with no direction, such as `bus_if.s p` or `pkg::word_t a, b`. Nothing for other statements. */
export function readTyped(code: Code, statement: TokenSpan): Placed<Port>[] {
  const found = readPorts(code, statement);
  const outsideBrackets = found[0]?.type.replace(/ ?[[{].*/s, "") ?? "";
  return /^[\w$`][\w$` .:]*$/.test(outsideBrackets) && !/[.:]$/.test(outsideBrackets) ? found : [];
}

export function readParameters(code: Code, list: TokenSpan): Placed<Parameter>[] {
  let previous = { keyword: "parameter", type: "" };
  return entries(code, list, ["parameter", "localparam"]).map(
    ({ keyword, type, name, dimensions, value, offset }) => {
      if (keyword || type !== "") previous = { keyword: keyword ?? previous.keyword, type };
      const local = previous.keyword === "localparam";
      return { name, type: previous.type, ...dimensions, default: value, ...(local && { local }), offset };
    },
  );
}

function entries(code: Code, list: TokenSpan, keywords: readonly string[]): Entry[] {
  const found: Entry[] = [];
  let from = list.from;
  const finish = (to: number) => {
    const entry = readEntry(code, { from, to }, keywords);
    if (entry) found.push(entry);
  };
  for (let index = from; index < list.to; index = code.next(index)) {
    const isComma = code.at(index) === ",";
    // A keyword starts an entry without a comma too: after a macro, or where the comma is not typed yet.
    if (!isComma && !(keywords.includes(code.at(index)) && code.at(index) !== "ref")) continue;
    finish(index);
    from = isComma ? index + 1 : index;
  }
  finish(list.to);
  return found;
}

function readEntry(code: Code, span: TokenSpan, keywords: readonly string[]): Entry | undefined {
  let { from } = span;
  while (from < span.to && code.at(from) === "(" && code.at(from + 1) === "*") from = code.next(from);
  if (code.at(from) === "const") from++;
  const keyword = span.to - from > 1 && keywords.includes(code.at(from)) ? code.at(from++) : undefined;

  let name: number | undefined;
  let end = from;
  for (; end < span.to && code.at(end) !== "="; end = code.next(end)) {
    const isName = code.isName(end) && !VERILOG_KEYWORDS.has(code.at(end));
    if (isName || (name === undefined && code.isMacro(end))) name = end;
  }
  if (name === undefined) return undefined;
  return {
    keyword,
    // `.outer(inner)` gives a port a name of its own.
    type: code.at(name - 1) === "." ? "" : code.quote({ from, to: name }),
    name: code.name(name),
    dimensions: code.at(name + 1) === "[" ? { dimensions: code.quote({ from: name + 1, to: end }) } : {},
    value: end < span.to ? code.quote({ from: end + 1, to: span.to }) : null,
    offset: code.offset(name),
  };
}
