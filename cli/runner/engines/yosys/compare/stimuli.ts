// Finds the resets, and makes random inputs that reach far into a design.
import { type Bit, nodeOf, not, TRUE } from "../model/graph.ts";
import type { Pair } from "./pair.ts";
import { ALL, Simulator, type Stimulus } from "./simulator.ts";

const RESET_NAME = /rst|reset|clear|(?:^|_)(?:a?clr|por|res)n?(?:_|$)/i;

/** Which of the 32 runs begin with no reset, are reset again, and have an uneven clock. */
export const [NEVER_RESET, RESET_AGAIN, UNEVEN] = [0x01010101, 0x02020202, 0x10101010];

/** For each of the first steps, the signals that are high in it. */
export type Opening = Bit[][];

export interface Reset {
  name: string;
  /** High while it resets. */
  active: Bit;
}

/** A hash in place of a generator, so that a run can be repeated from its step and node alone. */
export function noise(step: number, node: number, salt = 0): number {
  let hash = Math.imul(step + 2, 0x9e3779b1) ^ Math.imul(node, 0x85ebca6b) ^ Math.imul(salt, 0x27d4eb2f);
  hash = Math.imul(hash ^ (hash >>> 16), 0x7feb352d);
  hash = Math.imul(hash ^ (hash >>> 15), 0x846ca68b);
  return hash ^ (hash >>> 16);
}

/** One clock cycle with these resets held. */
export function openingOf({ cycles, clocks }: Pair, resets: Bit[]): Opening {
  if (cycles) return [[...resets, ...(cycles.tick === TRUE ? [] : [cycles.tick])]];
  const high = [...new Set(clocks.map((clock) => clock & ~1))];
  return [high.map(not), high, high.map(not)].map((levels) => [...resets, ...levels]);
}

/** An input that is named like a reset, at the level at which it leaves more registers with one value. */
export function findResets(pair: Pair): Reset[] {
  const states = pair.machine.states();
  const settledBy = (active: Bit) => {
    const simulator = new Simulator(pair.machine, new Map(), noise, true);
    for (const forced of openingOf(pair, [active])) {
      simulator.settle(forced);
      simulator.advance();
    }
    return states.filter(([node]) => [0, ALL].includes(simulator.value(node * 2))).length;
  };
  return [...pair.inputs].flatMap(([name, [bit, ...more]]) => {
    if (bit === undefined || more.length > 0 || !RESET_NAME.test(name)) return [];
    const lead = settledBy(bit) - settledBy(not(bit));
    return lead === 0 ? [] : [{ name, active: lead > 0 ? bit : not(bit) }];
  });
}

/** In some runs an input changes often, in some seldom, and in some it is mostly low or mostly high. */
export function randomStimulus(pair: Pair, resets: Reset[], neverReset: number): Stimulus {
  const resetting = openingOf(pair, []).length;
  const levels = new Map(resets.map(({ active }) => [nodeOf(active), -(active & 1)]));
  const clocks = new Set(pair.clocks.map(nodeOf));
  const tick = nodeOf(pair.cycles?.tick ?? TRUE);
  return (step, node) => {
    const often = noise(step, node);
    const seldom = often & noise(step, node, 1) & noise(step, node, 2);
    const level = levels.get(node);
    if (level !== undefined)
      return level ^ (step < resetting ? ~neverReset : RESET_AGAIN & seldom & noise(step >> 2, node, 3));
    if (node === tick) return step < resetting ? ALL : ~(UNEVEN & often);
    if (clocks.has(node)) return -(step & 1) ^ (step < resetting ? 0 : UNEVEN & often);
    const held = (noise(step >> 2, node, 4) & 0xff00) | (noise(step >> 5, node, 5) & 0xff0000);
    return (often & 0xff) | held | (seldom & 0x0f000000) | (~seldom & 0xf0000000);
  };
}
