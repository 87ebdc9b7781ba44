// A counterexample as a waveform. The new design keeps its top's name, so that a trace finds its sources.
import { type Bit, FALSE, not } from "../model/graph.ts";
import { codeOf, declarations, STEP_TIME, vcdArtifact } from "../model/waveform.ts";
import type { Signal } from "./circuit.ts";
import type { Match } from "./matching.ts";
import { type Pair, SIDES } from "./pair.ts";
import { Simulator } from "./simulator.ts";
import type { Counterexample } from "./watch.ts";

/** Bits times steps, for each design. The ports are recorded in any case. */
const MAX_RECORDED = 5_000_000;

export const againstScope = (top: string): string => (top === "against" ? "against_" : "against");

export function waveformOf(pair: Pair, partners: Match["partners"], found: Counterexample, top: string) {
  const { take } = pair.cone;
  const signals: Signal[] = [];
  let isWhole = true;
  for (const side of SIDES) {
    const scope = side === "after" ? top : againstScope(top);
    let room = MAX_RECORDED / (found.step + 1);
    for (const { name, bits, floats, range, isPort = false } of pair.circuits[side].signals) {
      const fits = (room -= bits.length) >= 0 || isPort;
      isWhole &&= fits;
      if (fits && bits.length > 0)
        signals.push({ name: `${scope}.${name}`, range, bits: bits.map(take), floats: floats?.map(take) });
    }
  }
  signals.sort((a, b) => (a.name < b.name ? -1 : 1));

  const lines = ["$timescale 1ns $end", ...declarations(signals), "$enddefinitions $end"];
  const simulator = new Simulator(pair.machine, partners, found.stimulus);
  const digit = (bit: Bit, floats = FALSE) => {
    if (simulator.value(floats) && simulator.known(floats)) return "z";
    // If the failure needs certain values for what is unknown, those are shown.
    return found.isCertain && !simulator.known(bit) ? "x" : String(simulator.value(bit) & 1);
  };
  const shown: string[] = [];
  const record = (time: number, forced: Bit[]) => {
    simulator.settle(forced);
    lines.push(`#${time}`);
    for (const [index, { bits, floats }] of signals.entries()) {
      const digits = bits.reduce((text, bit, at) => digit(bit, floats?.[at]) + text, "");
      if (digits !== shown[index]) lines.push((digits.length > 1 ? `b${digits} ` : digits) + codeOf(index));
      shown[index] = digits;
    }
  };
  const { clock, tick = FALSE } = pair.cycles ?? {};
  for (let hasTicked = false; simulator.step <= found.step; simulator.advance()) {
    const time = simulator.step * STEP_TIME;
    record(time, clock === undefined ? [] : [hasTicked ? clock : not(clock)]);
    if (clock !== undefined) record(time + STEP_TIME / 2, [not(clock)]);
    hasTicked = simulator.value(tick) !== 0;
  }
  lines.push(`#${(found.step + 1) * STEP_TIME}`);
  return { artifact: vcdArtifact(lines), isWhole };
}
