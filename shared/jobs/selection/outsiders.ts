// Modules that nothing instantiates, and that reach into the testbench by its name: with a defparam, a force or a
// check. A simulator that is given their files runs them as further tops.
import type { FileEntry } from "../../files/files.ts";
import { isDeclaration } from "../../rtl/mentions.ts";
import type { Skip } from "../protocol/plan.ts";
import { skipping, someOf } from "../protocol/skipped.ts";
import type { SelectionContext } from "./compilation.ts";
import type { Followed } from "./follow.ts";

function outsiders(
  { index, list, isInSources }: SelectionContext,
  { compilation, reached }: Followed,
  top: string,
) {
  const found = new Map<string, { name: string; file: FileEntry }>();
  const instantiated = new Set<string>();
  for (const file of index.files) {
    const isWanted = !list || (isInSources(file.path) && !compilation.files.has(file.path));
    // In a rival of the testbench, the name means that rival.
    const isRival = index.declaring(top).includes(file) && !compilation.files.has(file.path);
    let module: string | undefined;
    for (const { kind, name } of index.mentions(file)) {
      if (isDeclaration({ kind }) || kind === "end") module = kind === "module" ? name : undefined;
      else if (kind === "instance") instantiated.add(name);
      else if (kind === "reference" && name === top && module !== undefined && isWanted && !isRival)
        found.set(`${module} ${file.path}`, { name: module, file });
    }
  }
  return [...found.values()].filter(({ name }) => !reached.has(name) && !instantiated.has(name));
}

/** The modules of this kind whose files the request's `paths` name. */
export function namedOutsiders(context: SelectionContext, followed: Followed, top: string): string[] {
  return outsiders(context, followed, top)
    .filter(({ file }) => context.isNamed(file.path))
    .map(({ name }) => name);
}

/** The others are not run unasked, since each may be one of several tests or configurations. */
export function skippedOutsiders(context: SelectionContext, followed: Followed, top: string): Skip[] {
  const places = outsiders(context, followed, top).map(({ name, file }) => `${name} in ${file.path}`);
  if (places.length === 0) return [];
  const why = `A module that nothing instantiates is not run, though it reaches into ${top} with a defparam or another hierarchical name. To run it beside ${top}, name its file in paths.`;
  return [skipping(someOf(places), why)];
}
