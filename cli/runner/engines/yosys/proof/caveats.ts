// What a proof rests on, and what it leaves out.
import { counted, listSome } from "../../../../../shared/base/text.ts";
import type { Skip } from "../../../../../shared/jobs/protocol/plan.ts";
import { skipping } from "../../../../../shared/jobs/protocol/skipped.ts";
import type { Place } from "../../../../../shared/rtl/logic/syntax.ts";
import { HERE } from "../assertions/functions.ts";
import type { Circuit } from "../model/circuit.ts";
import type { Freedom } from "../model/graph.ts";
import { firstSteps } from "../model/run.ts";
import type { Checks } from "./checks.ts";
import type { Judged } from "./judge.ts";

export const placeOf = ({ path, line }: Place): string => `${path}:${line}`;
const placesOf = (places: Place[]) => listSome(places.map(placeOf), 8, 400);

/** The choices that the checks can see. */
function freedomsOf({ graph }: Circuit, { assertions, covers, breach }: Checks): Set<Freedom | undefined> {
  const cone = graph.cone([breach, ...[...assertions, ...covers].map(({ goal }) => goal)]);
  return new Set(cone.map((node) => graph.freedoms.get(node)));
}

export function premisesOf(circuit: Circuit, checks: Checks): string[] {
  const has = (type: RegExp) => Object.values(circuit.netlist.cells).some((cell) => type.test(cell.type));
  const freedoms = freedomsOf(circuit, checks);
  const assumed = checks.assumptions > 0 ? `, within ${counted(checks.assumptions, "assumption")}` : "";
  return [
    `Every input is free, a reset too${assumed}. A register starts at its initial value, or without one at any.`,
    circuit.isInCycles
      ? "A step is one clock cycle."
      : "There are several clocks or edges, or a clock is derived or read as data. So a step is one change of the inputs, clocks included, and a cycle takes at least two. Metastability is not modelled.",
    circuit.isInCycles && has(/^\$aldff/) && "An asynchronous reset acts at once, and lasts whole cycles.",
    has(/^\$dlatch/) && "A latch follows its input once in each step, so glitches are not modelled.",
    (freedoms.has("x") || freedoms.has("undriven")) &&
      "An x, a z or an undriven wire is 0 or 1, as the solver likes.",
    freedoms.has("black box") && "A black box's outputs are free.",
    freedoms.has("loop") && "A combinational loop is cut, and is free at the cut.",
  ].filter((premise) => premise !== false);
}

/** Whether a run reaches its goal only for some values of these choices. */
export const dependsOn = ({ graph }: Circuit, { check, reached }: Judged, unknown: Freedom[]): boolean =>
  check !== undefined &&
  reached !== undefined &&
  !firstSteps(graph, reached.run, [check.goal], { unknown }).has(check.goal);

/** The instance below the top in which a run breaks an assertion first. */
export function failingInstance({ graph, netlist }: Circuit, { check, reached }: Judged): string | undefined {
  if (!check || !reached) return undefined;
  const goals = check.instances.map(({ goal }) => goal);
  const [first] = goals.length === 1 ? goals : firstSteps(graph, reached.run, goals).keys();
  const net = check.instances.find(({ goal }) => goal === first)?.net;
  return Object.keys(netlist.netnames)
    .find((name) => name.endsWith(`.${HERE}`) && netlist.netnames[name]?.bits[0] === net)
    ?.slice(0, -HERE.length - 1);
}

export function skippedOf({ unsupported, absent }: Checks, hidden: Place[]): Skip[] {
  const kinds = { assume: "assumption", assert: "assertion", cover: "cover" };
  const counts = (places: Place[]) => counted(places.length, "statement");
  return [
    absent.length > 0 &&
      skipping(
        `${counts(absent)} that this top lacks`,
        `These assertions, assumptions or covers lie in a module, a branch or a function that the top does not use with these parameters: ${placesOf(absent)}.`,
      ),
    hidden.length > 0 &&
      skipping(
        `${counts(hidden)} that the defines turn off`,
        `An \`ifdef or an empty macro leaves out these assertions, assumptions or covers: ${placesOf(hidden)}. Set defines to bring them in.`,
      ),
    ...unsupported
      .toSorted((a, b) => Number(b.role === "assume") - Number(a.role === "assume"))
      .map((each) =>
        skipping(
          `the ${kinds[each.role]} at ${placeOf(each)}`,
          `${each.name} is unsupported, since ${each.whyUnsupported}.`,
        ),
      ),
  ].filter((skip) => skip !== false);
}
