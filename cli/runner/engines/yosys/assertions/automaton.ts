// A sequence as an automaton. Each state stands for one cycle, in which its test must hold.
import { type Bit, FALSE, type Graph, not, TRUE, type Word } from "../model/graph.ts";
import { type Count, COUNT_BITS, type Sequence } from "./property.ts";
import { Unsupported } from "./tokens.ts";

export interface State {
  test: Bit;
  next: State[];
}

export interface Automaton {
  first: State[];
  last: State[];
  /** Whether it also matches no cycles at all. */
  isOptional: boolean;
}

const MAX_STATES = 1000;
const EMPTY: Automaton = { first: [], last: [], isOptional: true };

/** `operands` are the probe's bits. */
export function automatonOf(graph: Graph, sequence: Sequence, operands: Word) {
  const states: State[] = [];
  let isEndless = false;

  function state(test: Bit, next: State[] = []): State {
    if (states.length === MAX_STATES) throw new Unsupported(`it spans more than ${MAX_STATES} cycles`);
    const added = { test, next };
    states.push(added);
    return added;
  }

  function valueOf(count: Count): number {
    if (typeof count === "number") return count;
    const bits = operands.slice(count.at, count.at + COUNT_BITS);
    if (bits.some((bit) => bit > TRUE)) throw new Unsupported("a delay or a repetition is not constant");
    return bits.reduce((sum, bit, at) => sum + bit * 2 ** at, 0);
  }

  function repeated(body: Sequence, min: number, max: number): Automaton {
    if (min > max || Math.max(min, max === Infinity ? 0 : max) > MAX_STATES)
      throw new Unsupported(`a range is empty, or spans more than ${MAX_STATES} cycles`);
    let rest = EMPTY;
    if (max === Infinity) {
      isEndless = true;
      const loop = build(body);
      rest = { ...joined(loop, loop), first: loop.first, last: loop.last, isOptional: true };
    } else
      for (let count = min; count < max; count++) rest = { ...joined(build(body), rest), isOptional: true };
    for (let count = 0; count < min; count++) rest = joined(build(body), rest);
    return rest;
  }

  /** For `##0`: adds states that are both the end of one and the start of the other. */
  function overlapped(a: Automaton, b: Automaton): Automaton {
    const both = { first: [...a.first], last: [...b.last], isOptional: false };
    for (const end of a.last) {
      const before = states.filter(({ next }) => next.includes(end));
      for (const start of b.first) {
        const shared = state(graph.and(end.test, start.test), [...start.next]);
        for (const { next } of before) next.push(shared);
        if (a.first.includes(end)) both.first.push(shared);
        if (b.last.includes(start)) both.last.push(shared);
      }
    }
    return both;
  }

  function build(part: Sequence): Automaton {
    if (part.form === "or") return either(part.sides.map(build));
    if (part.form === "repeat") return repeated(part.body, valueOf(part.min), valueOf(part.max));
    if (part.form === "test") {
      const test = part.at === undefined ? TRUE : (operands[part.at] ?? FALSE);
      const only = [state(part.isNegated ? not(test) : test)];
      return { first: only, last: only, isOptional: false };
    }
    if (part.form === "throughout") {
      const [from, body] = [states.length, build(part.body)];
      for (const each of states.slice(from)) each.test = graph.and(each.test, operands[part.at] ?? FALSE);
      return body;
    }
    const [a, b, min, max] = [build(part.first), build(part.second), valueOf(part.min), valueOf(part.max)];
    const ways = min === 0 ? [overlapped(a, b)] : [];
    if (min + max > 0)
      ways.push(joined(joined(a, repeated({ form: "test" }, Math.max(min - 1, 0), max - 1)), b));
    return either(ways);
  }

  return { ...build(sequence), states, isEndless };
}

function joined(a: Automaton, b: Automaton): Automaton {
  for (const { next } of a.last) next.push(...b.first);
  return {
    first: a.isOptional ? [...a.first, ...b.first] : a.first,
    last: b.isOptional ? [...a.last, ...b.last] : b.last,
    isOptional: a.isOptional && b.isOptional,
  };
}

const either = (ways: Automaton[]): Automaton => ({
  first: [...new Set(ways.flatMap(({ first }) => first))],
  last: [...new Set(ways.flatMap(({ last }) => last))],
  isOptional: ways.some(({ isOptional }) => isOptional),
});
