// What a comparison of netlists does not show, so that its result can say so.
import { listSome } from "../../../../../shared/base/text.ts";
import type { Skip } from "../../../../../shared/jobs/protocol/plan.ts";
import { skipping } from "../../../../../shared/jobs/protocol/skipped.ts";
import { tokenize } from "../../../../../shared/rtl/tokenize.ts";
import { blockingTargets } from "../assertions/statement.ts";
import { statementEnd } from "../assertions/tokens.ts";
import type { Side } from "./machine.ts";
import { type Pair, SIDES } from "./pair.ts";
import type { Reset } from "./stimuli.ts";

const COMMENT = /\/\/.*|\/\*[^]*?\*\//g;

const inCode = (pattern: RegExp) => (text: string) => text.replaceAll(COMMENT, "").match(pattern) ?? [];
const anywhere = (pattern: RegExp) => (text: string) => text.match(pattern) ?? [];

/** A `#(` after a name sets parameters. After these it is a delay. */
const BEFORE_DELAY = String.raw`[=;:)\]]|\b(?:assign|wire|tri|always|begin|end|else|n?and|n?or|xn?or|not|buf(?:if[01])?)`;
const DELAY = new RegExp(
  String.raw`#\s*[\w\x60][\w.]*|#(?<=(?:${BEFORE_DELAY})\s{0,80}#)\s*\((?:[^()]|\([^()]*\))*\)|\x60timescale.*`,
  "g",
);

/** Each finds text that only a simulator heeds. */
const FOR_SIMULATORS = Object.entries({
  delays: inCode(DELAY),
  "drive strengths": inCode(/\b(?:weak|pull|strong|highz)[01]\b/g),
  "sensitivity lists": inCode(/\balways\s*@\s*\((?![^)]*(?:edge|\*))[^)]*\)/g),
  "translate_off regions": anywhere(/(?:translate|synthesis)_off[^]*?(?:(?:translate|synthesis)_on|$)/g),
  "code that a define turns on or off": conditionalCode,
  "races between clocked blocks": racingNames,
  // This one is for other synthesis tools.
  "parallel_case comments": anywhere(/\bparallel_case\b/g),
});

/** Each outermost `ifdef with all its sides. A guard against a second include is none. */
function conditionalCode(text: string): string[] {
  const code = text.replaceAll(COMMENT, "").replace(/^\s*`ifndef\s+(\w+)\s+`define\s+\1\b/, "");
  const regions = [];
  let [depth, start] = [0, 0];
  for (const { 0: word, index } of code.matchAll(/`(?:ifn?def|endif)\b/g)) {
    if (word !== "`endif") start = depth++ === 0 ? index : start;
    else if (depth > 0 && --depth === 0) regions.push(code.slice(start, index));
  }
  return regions;
}

/** What one clocked block assigns with `=`, and another reads. */
function racingNames(text: string): string[] {
  const { texts: tokens } = tokenize(text);
  const blocks = tokens.flatMap((token, at) =>
    /^always(?:_ff)?$/.test(token) && /^(?:pos|neg)edge$/.test(tokens[at + 3] ?? "")
      ? [tokens.slice(at, statementEnd(tokens, at + 1))]
      : [],
  );
  return blocks.flatMap((block) =>
    blockingTargets(
      block
        .join(" ")
        .replaceAll(/([<>=!]) =/g, "$1=")
        .split(" "),
    ).filter((name) => blocks.some((other) => other !== block && other.includes(name))),
  );
}

/** What differs between the two texts, and is in neither netlist. */
export function unseenChanges(texts: Record<Side, string[]>): Skip[] {
  const changed = (own: string[], other: string[]) => own.filter((text) => !other.includes(text));
  const sides = { before: changed(texts.before, texts.after), after: changed(texts.after, texts.before) };
  return FOR_SIMULATORS.flatMap(([what, find]) => {
    const [before, after] = SIDES.map((side) =>
      sides[side]
        .flatMap((text) => find(text))
        .map((found) => found.replaceAll(/\s/g, ""))
        .toSorted()
        .join(),
    );
    const why =
      "The designs were compared as Yosys reads them for synthesis, with these defines. Another tool may still tell them apart, so run their tests.";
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
