// From a name in a dump to what the source declares.
import { clip } from "../../base/text.ts";
import { isInterfacePort } from "./names.ts";
import { resolve } from "./constants.ts";
import type { Design } from "./design.ts";
import type { Named, Scope } from "./scope.ts";

export interface Located {
  /** A signal, or a parameter. */
  named: Named;
  /** What follows its name in the dump: the indexes of an array's word, and a struct's members. */
  selects: (number | string)[];
}

/** Finds a name such as `TOP.tb.dut.lane[2].mem[3]`, or says why it cannot. */
export function locate({ tops }: Design, name: string): Located | { reason: string } {
  const steps = name.replaceAll(/\\|\s+|\[-?\d+:-?\d+\]$/g, "").split(".");
  const isTop = (step?: string) => tops.find((top) => top.name === step);
  // Verilator puts the top module, and a copy of its ports, into a scope of its own.
  if (!isTop(steps[0]) && /^(?:TOP|\$rootio)$/.test(steps[0] ?? ""))
    steps.splice(0, 1, ...(isTop(steps[1]) ? [] : [tops[0]?.name ?? ""]));
  const top = isTop(steps[0]);
  if (!top) return { reason: `${clip(steps[0] ?? "")} is no top module of the sources` };
  return steps.length > 200 ? { reason: "the name is too long" } : locateIn(top, steps.slice(1));
}

export function locateIn(scope: Scope, steps: string[]): Located | { reason: string } {
  const [first = "", ...rest] = steps;
  const child = rest.length > 0 ? (scope.children.get(first) ?? interfaceAt(scope, first)) : undefined;
  const below = child && locateIn(child, rest);
  if (below && ("named" in below || !isUnnamed(first))) return below;

  // An escaped name may hold dots and brackets.
  const whole = scope.own(steps.join("."));
  if (whole) return { named: whole, selects: [] };
  const [head = "", ...selects] = steps.flatMap((step) => step.split(/(?=\[)/));
  const named = scope.own(head);
  if (named)
    return {
      named,
      selects: selects.map((step) => (/^\[-?\d+\]$/.test(step) ? Number(step.slice(1, -1)) : step)),
    };

  // Simulators number and name the blocks without a label in their own ways, so one such block that fits is meant.
  if (isUnnamed(first) && rest.length > 0) {
    const index = /\[.*/.exec(first)?.[0] ?? "";
    const fitting = [...scope.children]
      .filter(([key, each]) => each !== child && isUnnamed(key) && (/\[.*/.exec(key)?.[0] ?? "") === index)
      .map(([, each]) => locateIn(each, rest))
      .filter((found) => "named" in found);
    if (fitting[0] && fitting.length === 1) return fitting[0];
  }
  const stop = scope.stops[0] ?? scope.block.unread[0];
  const cause = stop ? `; at ${stop.at.path}:${stop.at.line}, ${stop.reason}` : "";
  return {
    reason: scope.missing ?? `${clip(first)} is not found in the source of ${clip(scope.moduleName)}${cause}`,
  };
}

const isUnnamed = (step: string) => /^(?:genblk|unnamedblk|\$unm_blk|\$ivl_for|#)/.test(step);

function interfaceAt(scope: Scope, name: string): Scope | undefined {
  const port = scope.own(name);
  const meaning =
    port && isInterfacePort(port)
      ? resolve({ kind: "name", at: port.declaration.at, name }, scope)
      : undefined;
  return meaning?.kind === "scope" ? meaning.scope : undefined;
}
