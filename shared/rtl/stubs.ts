// Declares a cell that the project lacks, from the way its instances connect it.
import type { Work } from "../base/pacer.ts";
import { Code, type TokenSpan } from "./code.ts";
import { isKeyword } from "./keywords.ts";
import { tokenize } from "./tokenize.ts";
import { type FoundUnit, UnitReader } from "./units.ts";

/** No instance says how wide a port is. One that is too narrow would let synthesis drop real logic. */
export const STUB_PORT_WIDTH = 1024;

const OUTPUT_NAME = /^(?:[oqyz]n?b?\d*|do[a-z]?|r?d(?:ata)?_?o|rdata\w*|lock(?:ed)?|\w*out\w*|\w+_o|o_\w+)$/i;

interface Cell {
  parameters: Set<string>;
  /** An array of instances shares a vector out among them, and most often one bit to each. */
  inArray?: boolean;
  /** Whether each port can be an output in every instance. */
  ports: Map<string, boolean>;
}

/** One declaration a line, for each of `names`, from the sources that instantiate them. */
export function* writeStubs(names: string[], sources: Iterable<string>): Work<string> {
  const cells = new Map<string, Cell>(
    names.map((name) => [name, { parameters: new Set(), ports: new Map() }]),
  );
  for (const source of sources) yield* readUses(new Code(tokenize(source)), cells);
  return Array.from(cells, ([name, { parameters, ports, inArray }]) => {
    const width = inArray ? 1 : STUB_PORT_WIDTH;
    const parameterList = Array.from(parameters, (each) => `parameter ${spelled(each)} = 0`).join(", ");
    const portList = Array.from(
      ports,
      ([port, isOutput]) => `${isOutput ? "output" : "input"} wire [${width - 1}:0] ${spelled(port)}`,
    ).join(", ");
    return `(* blackbox *) module ${spelled(name)} ${parameterList && `#(${parameterList}) `}(${portList}); endmodule\n`;
  }).join("");
}

const spelled = (name: string) =>
  name.startsWith("\\") ? `${name} ` : isKeyword(name) ? `\\${name} ` : name;

function* readUses(code: Code, cells: Map<string, Cell>): Work<void> {
  yield;
  const { units } = new UnitReader(code);
  const { driven, connections } = signalsOf(code, units);
  const indexAt = new Map<number, number>();
  for (let index = 0; index < code.length; index++) {
    indexAt.set(code.offset(index), index);
    if (index % 4096 === 0) yield;
  }
  const overrides = defparamsOf(code);
  for (const { module, instance, start, offset } of units.flatMap((unit) => unit.instances)) {
    yield;
    const cell = cells.get(module);
    if (!cell) continue;
    for (const name of overrides.get(instance) ?? []) cell.parameters.add(name);
    const first = indexAt.get(start) ?? 0;
    if (code.at(first + 1) === "#" && code.at(first + 2) === "(")
      for (const { name } of entries(code, first + 2, "parameter")) cell.parameters.add(name);

    let open = (indexAt.get(offset) ?? 0) + 1;
    cell.inArray ||= code.at(open) === "[";
    while (code.at(open) === "[") open = code.next(open);
    for (const { name, value } of entries(code, open, "port")) {
      const signal = code.at(value.from);
      let end = value.from + 1;
      while (code.at(end) === "[") end = code.next(end);
      const isFree = code.isName(value.from) && end === value.to && !driven.has(signal);
      // A signal that other instances share may be theirs to drive, unless the port's name says otherwise.
      const isOutput =
        value.from === value.to ||
        (isFree && (OUTPUT_NAME.test(name) || (connections.get(signal) ?? 0) <= 1));
      cell.ports.set(name, isOutput && (cell.ports.get(name) ?? true));
    }
  }
}

/** The parameters that `defparam` sets, by the name of their instance. */
function defparamsOf(code: Code): Map<string, Set<string>> {
  const found = new Map<string, Set<string>>();
  for (let index = 0; index < code.length; index++) {
    if (code.at(index) !== "defparam") continue;
    for (const { to } = code.statement(index); index < to; index = code.next(index)) {
      if (code.at(index + 1) !== "." || code.at(index + 3) !== "=") continue;
      const instance = code.name(index);
      found.set(instance, (found.get(instance) ?? new Set<string>()).add(code.name(index + 2)));
    }
  }
  return found;
}

/** The names that get their value in this file, and how many ports each name is connected to. */
function signalsOf(code: Code, units: FoundUnit[]) {
  const inputs = units
    .flatMap((unit) => [...unit.ports, ...unit.declaredPorts])
    .filter(({ direction }) => direction === "input");
  const driven = new Set(inputs.map(({ name }) => name));
  const connections = new Map<string, number>();
  for (let index = 0; index < code.length; index++) {
    if (!code.isName(index)) continue;
    const name = code.at(index);
    let next = index + 1;
    while (code.at(next) === "[") next = code.next(next);
    if (code.at(next) === "=" || (code.at(next) === "<" && code.at(next + 1) === "=")) {
      if (code.at(next) === "<" || code.at(next + 1) !== "=") driven.add(name);
    } else if (code.at(index - 3) === "." && code.at(index - 1) === "(") {
      connections.set(name, (connections.get(name) ?? 0) + 1);
    }
  }
  return { driven, connections };
}

/** The entries of `(.name(value), .name, value)`. One without a name is named by its position. */
function entries(code: Code, open: number, prefix: string): { name: string; value: TokenSpan }[] {
  // An open list runs over all the instances after it, each of which would read them again.
  if (!code.isClosed(open)) return [];
  const list = code.inside(open);
  const found: { name: string; value: TokenSpan }[] = [];
  for (let from = list.from, to = from; from < list.to; from = ++to) {
    while (to < list.to && code.at(to) !== ",") to = code.next(to);
    if (code.at(from) !== ".") found.push({ name: `${prefix}_${found.length}`, value: { from, to } });
    else if (code.isName(from + 1)) {
      const value = code.at(from + 2) === "(" ? code.inside(from + 2) : { from: from + 1, to };
      found.push({ name: code.name(from + 1), value });
    }
  }
  return found;
}
