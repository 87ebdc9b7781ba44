// The front end may stop without naming a line, as at a block that assigns a string. Bisection finds the statement.
import type { Inputs, LocatedItem } from "./inputs.ts";
import { isProcess } from "./items.ts";

const GATE = /^(?:n?and|n?or|xn?or|(?:buf|not)(?:if[01])?|r?[npc]mos|r?tran(?:if[01])?|pull(?:up|down))$/;

/** `stops` tries the design without some items. Undefined if no block, assignment or gate is to blame. */
export async function findCulprit(
  inputs: Inputs,
  stops: (without: LocatedItem[]) => Promise<boolean>,
): Promise<LocatedItem | undefined> {
  const paths = [...inputs.job.files.keys()];
  const declared = (path: string) => inputs.text(path).match(/(?<=\bprimitive\s{1,20})\w+/g) ?? [];
  const primitives = new Set(paths.flatMap(declared));
  const isSuspect = (word: string) =>
    (isProcess(word) && word !== "initial") || word === "assign" || GATE.test(word) || primitives.has(word);
  const suspects = paths.flatMap((path) => {
    const file = inputs.source(path);
    return file.items
      .filter(({ word }) => isSuspect(word))
      .map((item) => ({ path, file, item, token: item.from }));
  });
  if (await stops(suspects)) return undefined;
  // The front end gets through with the first `fine` suspects left in, and stops with the first `fatal`.
  let [fine, fatal] = [0, suspects.length];
  while (fatal - fine > 1) {
    const middle = (fine + fatal) >>> 1;
    if (await stops(suspects.slice(middle))) fatal = middle;
    else fine = middle;
  }
  return suspects[fine];
}
