// Which of several tops is the testbench, and which only stand beside it.
import { Lines } from "../base/lines.ts";
import { filter, map, type Work } from "../base/pacer.ts";
import { Code } from "../rtl/code.ts";
import { childrenOf, type ModuleGraph } from "../rtl/hierarchy.ts";
import { isTestbench, isTestbenchName } from "../rtl/testbenches.ts";
import { tokenize } from "../rtl/tokenize.ts";
import { type FileChoice, isListed } from "./design.ts";
import type { Sources } from "./design-files.ts";
import { sourceText } from "./source-text.ts";
import type { Survey, Surveyed } from "./survey.ts";

/** Among more than these, no testbench stands out, and references are not looked for. */
const MAX_RIVALS = 20;
/** The most hierarchical references that are read in one file. */
const MAX_REFERENCES = 200;

const instantiates = (module: Surveyed) => childrenOf(module).length > 0;

/** The items that pass a test, or all of them if none does. */
export function narrowed<T>(items: T[], passes: (item: T) => boolean): T[] {
  const passing = items.filter(passes);
  return passing.length > 0 ? passing : items;
}

/** Of tops that are simulated together, those that are not there to serve another, as `glbl` is. */
function* rivalsAmong(sources: Sources, design: ModuleGraph<Surveyed>, tops: Surveyed[]): Work<Surveyed[]> {
  if (tops.length < 2) return tops;
  const references = yield* referencesOf(sources, design, tops.length > MAX_RIVALS ? [] : tops);
  // A monitor refers to the testbench too, but looks less like one.
  const weight = (top: Surveyed) => Number(isTestbenchName(top.name)) + Number(instantiates(top));
  const serves = (top: Surveyed) =>
    [...references].some(
      ([other, names]) => other !== top && names.has(top.name) && weight(other) >= weight(top),
    );
  const independent = narrowed(tops, (top) => !serves(top));
  const driving = narrowed(independent, instantiates);
  return narrowed(
    narrowed(driving, ({ name, ports }) => ports.length === 0 || isTestbenchName(name)),
    isTestbench,
  );
}

/** The roots that could each be the testbench. Among a file list's own files, that is any root without ports. */
export function* testbenchesOf(
  sources: Sources,
  design: ModuleGraph<Surveyed>,
  { includes }: Survey,
  choice: FileChoice,
): Work<Surveyed[]> {
  const roots = design.roots(true);
  let spliced = 0;
  const hasPorts = ({ name, path, ports, hasIncludes }: Surveyed) =>
    ports.length > 0 ||
    (hasIncludes &&
      spliced++ < MAX_RIVALS &&
      includes.unitsOf(path)?.some((unit) => unit.name === name && unit.ports.length > 0));
  const listed = yield* filter(
    roots,
    (root) => isListed(root, choice) && (isTestbench(root) || !hasPorts(root)),
  );
  if (listed.length > 0) return yield* rivalsAmong(sources, design, listed);
  const named = roots.filter(({ name }) => design.namesakes(name).some(isTestbench));
  // A model that lies unused in a test folder is no rival to a module that calls itself a testbench.
  return narrowed(named, (root) => isTestbenchName(root.name) || instantiates(root));
}

/** Which of a file list's tops is the testbench. */
export function* chooseTestbench(
  sources: Sources,
  design: ModuleGraph<Surveyed>,
  names: string[],
): Work<string | undefined> {
  const tops = names.flatMap((name) => design.find(name) ?? []);
  return (yield* rivalsAmong(sources, design, tops))[0]?.name ?? names[0];
}

/** For each top, the tops that start a hierarchical reference in it or in a module under it. */
function* referencesOf({ files }: Sources, design: ModuleGraph<Surveyed>, tops: Surveyed[]) {
  const names = new Set(tops.map(({ name }) => name));
  const byFile = new Map<string, Reference[]>();
  const inFile = (path: string) => {
    const file = byFile.has(path) ? undefined : files.find(path);
    if (file) byFile.set(path, referencesIn(sourceText(files.bytes(file)), names));
    return byFile.get(path) ?? [];
  };
  const inModule = ({ path, line, endLine }: Surveyed) =>
    inFile(path).flatMap((each) => (each.line >= line && each.line <= endLine ? [each.name] : []));
  const references = new Map<Surveyed, Set<string>>();
  for (const top of tops) references.set(top, new Set((yield* map(design.reach([top]), inModule)).flat()));
  return references;
}

interface Reference {
  name: string;
  line: number;
}

function referencesIn(text: string, names: Set<string>): Reference[] {
  if (![...names].some((name) => text.includes(name))) return [];
  const [code, lines] = [new Code(tokenize(text)), new Lines(text)];
  const found: Reference[] = [];
  for (let index = 0; index < code.length && found.length < MAX_REFERENCES; index++) {
    const starts = code.at(index - 1) !== "." || code.at(index - 2) === "$root";
    if (starts && code.at(index + 1) === "." && names.has(code.at(index)))
      found.push({ name: code.at(index), line: lines.numberAt(code.offset(index)) });
  }
  return found;
}
