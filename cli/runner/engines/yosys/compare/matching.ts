// Finds which registers and unknowns of the two designs stand for each other. These are guesses, and no proof
// rests on them: if the outputs agree under any one-to-one match, each design can do all that the other can.
import { AND, type Bit, nodeOf } from "../model/graph.ts";
import type { Machine, State } from "./machine.ts";

/** Pairs the items that have the same key, in order. Each further key gets those that are left. */
export function pairUp<T>(first: T[], second: T[], keys: ((item: T) => string)[]): [T, T][] {
  const pairs: [T, T][] = [];
  const taken = new Set<T>();
  const left = (items: T[]) => items.filter((item) => !taken.has(item));
  for (const key of keys) {
    const waiting = Map.groupBy(left(first).toReversed(), key);
    for (const item of left(second)) {
      const other = waiting.get(key(item))?.pop();
      if (other === undefined) continue;
      pairs.push([other, item]);
      taken.add(other).add(item);
    }
  }
  return pairs;
}

export interface Match {
  /** From a leaf of `after` to that of `before` whose unknown values, or whose value at power-up, it shares. */
  partners: Map<number, number>;
  /** The states of `after` that may well equal their partners at all times. */
  alike: Set<number>;
  /** The first step from which they do. */
  from: number;
}

/** `signatures` hash what each state did in one simulation. */
export function matchStates(machine: Machine, signatures: Int32Array, from: number): Match {
  type Entry = [number, State];
  const states = machine.states();
  const behaviour = ([node, { init }]: Entry) => `${signatures[node]} ${init}`;
  const name = ([, state]: Entry) => `${state.name} ${state.bit}`;
  const pairs = pairUp(
    states.filter(([, { side }]) => side === "before"),
    states.filter(([, { side }]) => side === "after"),
    [
      (each) => `${behaviour(each)} ${name(each)}`,
      (each) => `${behaviour(each)} ${name(each).split(".").at(-1)}`,
      (each) => `${behaviour(each)} ${each[1].bit}`,
      behaviour,
      name,
    ],
  );
  return {
    from,
    partners: new Map(pairs.map(([[before], [after]]) => [after, before])),
    alike: new Set(
      pairs.flatMap(([before, after]) => (behaviour(before) === behaviour(after) ? after[0] : [])),
    ),
  };
}

/** Matches the unknowns that feed corresponding signals, in the order in which they were met. */
export function matchUnknowns(
  { graph, leaves }: Machine,
  partners: Map<number, number>,
  signals: [Bit, Bit][],
): void {
  const seen = new Uint8Array(graph.size);
  for (const node of [...partners].flat()) seen[node] = 1;
  const unknownsIn = (bit: Bit) => {
    const [found, stack]: [number[], number[]] = [[], [nodeOf(bit)]];
    for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
      if (seen[node]) continue;
      seen[node] = 1;
      if (graph.kinds[node] === AND)
        stack.push(nodeOf(graph.left[node] ?? 0), nodeOf(graph.right[node] ?? 0));
      else if (leaves.get(node)?.kind === "unknown") found.push(node);
    }
    return found.toSorted((a, b) => a - b);
  };
  const nextOf = (node: number) => {
    const leaf = leaves.get(node);
    return leaf?.kind === "state" ? leaf.next : 0;
  };
  const nexts = Array.from(partners, ([after, before]): [Bit, Bit] => [nextOf(before), nextOf(after)]);
  for (const [before, after] of [...signals, ...nexts]) {
    const [earlier, later] = [unknownsIn(before), unknownsIn(after)];
    earlier.forEach((node, at) => later[at] !== undefined && partners.set(later[at], node));
  }
}
