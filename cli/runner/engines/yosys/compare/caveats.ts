// What a comparison of netlists does not show, so that its result can say so.
import { listSome } from "../../../../../shared/base/text.ts";
import type { Skip } from "../../../../../shared/jobs/protocol/plan.ts";
import { skipping } from "../../../../../shared/jobs/protocol/skipped.ts";
import type { Side } from "./machine.ts";
import { type Pair, SIDES } from "./pair.ts";
import type { Reset } from "./stimuli.ts";

const COMMENT = /\/\/.*|\/\*[^]*?\*\//g;

/** Each matches text that only a simulator heeds. */
const FOR_SIMULATORS = [
  { what: "delays", pattern: /#\s*\d[\w.]*/g },
  { what: "sensitivity lists", pattern: /\balways\s*@\s*\((?![^)]*(?:edge|\*))[^)]*\)/g },
  {
    what: "translate_off regions",
    pattern: /(?:translate|synthesis)_off[^]*?(?:(?:translate|synthesis)_on|$)/g,
    inComments: true,
  },
  {
    what: "code that SYNTHESIS turns on or off",
    pattern: /`(?:ifn?def|elsif)\s+SYNTHESIS\b[^]*?(?:`endif|$)/g,
  },
];

/** What differs between the two texts, and is in neither netlist. */
export function unseenChanges(texts: Record<Side, string[]>): Skip[] {
  return FOR_SIMULATORS.flatMap(({ what, pattern, inComments }) => {
    const [before, after] = SIDES.map((side) =>
      texts[side]
        .flatMap((text) => (inComments ? text : text.replaceAll(COMMENT, "")).match(pattern) ?? [])
        .map((found) => found.replaceAll(/\s/g, ""))
        .toSorted()
        .join(),
    );
    const why =
      "The designs were compared as synthesis reads them. A simulator may still tell them apart, so run their tests.";
    return before === after ? [] : skipping(`the changes in ${what}`, why);
  });
}

export const LOST_Z = skipping(
  "the difference between x and z",
  "Yosys keeps a z only in the form `enable ? value : 'z`. This design has another, so an x on a port counts as not driven.",
);

/** What a proof rests on, in sentences. */
export function assumptionsOf(pair: Pair, resets: Reset[], parameters: Record<string, string>): string[] {
  const { leaves } = pair.machine;
  const values = Object.entries(parameters).map(([name, value]) => `${name}=${value}`);
  const levels = resets.map(({ name, active }) => `${name} ${active & 1 ? "low" : "high"}`);
  const boxes = pair.circuits.after.boxes.map(({ name }) => name);
  return [
    values.length > 0
      ? `It holds for ${listSome(values, 6, 40)} and the other parameters' defaults only.`
      : "It holds for the parameters' default values only.",
    levels.length > 0 && `It holds after a first clock cycle with ${listSome(levels, 4, 60)}.`,
    pair.machine.states().some(([, { init }]) => init === undefined) &&
      "Registers without an initial value power up alike in both.",
    [...leaves.values()].some(({ kind }) => kind === "unknown") && "An x takes the same value in both.",
    !pair.cycles && "Clocks and latches switch without delay or glitch.",
    boxes.length > 0 && `${listSome(boxes, 5, 50)}: compared only at the ports.`,
  ].filter((sentence) => sentence !== false);
}
