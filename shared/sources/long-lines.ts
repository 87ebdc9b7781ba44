// RE2JS cannot pause within a line, which may have a million characters. For a long one, this runs the
// program that RE2JS compiled by Pike's method ("Regular Expression Matching: the Virtual Machine Approach").
import type { RE2JS } from "re2js";
import { z } from "zod";
import type { Work } from "../base/pacer.ts";

interface Instruction {
  op: number;
  out: number;
  arg: number;
  matchRune(codePoint: number): boolean;
}

const OP = {
  alt: 1,
  altMatch: 2,
  capture: 3,
  emptyWidth: 4,
  match: 6,
  nop: 7,
  rune: 8,
  oneRune: 9,
  anyRune: 10,
};
/** What an `emptyWidth` instruction may ask of a place. Line and text start together, and end together. */
const AT = { start: 1 | 4, end: 2 | 8, boundary: 16, noBoundary: 32 };
const COST_PER_STEP = 20_000;

const program = z.object({
  start: z.int(),
  inst: z.array(z.custom<Instruction>((value) => value instanceof Object && "matchRune" in value)),
});

/** A way through the program: where it has got to, and where in the line it began. */
type Thread = { instruction: Instruction; start: number };

const isWord = (character = "") => /\w/.test(character);

function factsAt(line: string, at: number): number {
  const boundary = isWord(line[at - 1]) === isWord(line[at]) ? AT.noBoundary : AT.boundary;
  return boundary | (at === 0 ? AT.start : 0) | (at === line.length ? AT.end : 0);
}

/** The start and end of the match that RE2JS would find from there on, in a line without a line feed. */
export function* findInLongLine(
  expression: RE2JS,
  line: string,
  from: number,
): Work<[number, number] | undefined> {
  const { start: entry, inst: instructions } = program.parse(expression.re2().prog);
  const visitedAt = new Int32Array(instructions.length).fill(-1);
  const open: number[] = [];
  let cost = 0;

  /** Follows all that takes no character, the preferred way first. */
  function add(threads: Thread[], first: number, start: number, at: number): void {
    for (let next: number | undefined = first; next !== undefined; next = open.pop()) {
      const instruction: Instruction | undefined = instructions[next];
      if (!instruction || visitedAt[next] === at) continue;
      visitedAt[next] = at;
      cost++;
      const { op, out, arg }: Instruction = instruction;
      if (op === OP.alt || op === OP.altMatch) open.push(arg, out);
      else if (op === OP.capture || op === OP.nop) open.push(out);
      else if (op === OP.emptyWidth && (arg & ~factsAt(line, at)) === 0) open.push(out);
      else if (op === OP.match || op >= OP.rune) threads.push({ instruction, start });
    }
  }

  let found: [number, number] | undefined;
  let threads: Thread[] = [];
  for (let at = from; at <= line.length && (!found || threads.length > 0);) {
    if (!found) add(threads, entry, at, at);
    const codePoint = line.codePointAt(at);
    const after = at + ((codePoint ?? 0) > 0xffff ? 2 : 1);
    const living: Thread[] = [];
    for (const { instruction, start } of threads) {
      if (instruction.op === OP.match) {
        // The threads after this one are less preferred.
        found = [start, at];
        break;
      }
      if (codePoint !== undefined && (instruction.op >= OP.anyRune || instruction.matchRune(codePoint)))
        add(living, instruction.out, start, after);
    }
    threads = living;
    at = after;
    if (cost < COST_PER_STEP) continue;
    cost = 0;
    yield;
  }
  return found;
}
