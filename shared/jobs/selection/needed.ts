// A Bender package lists every testbench and model that it has. One that a simulator cannot read must not stop the rest.
import { filter, type Work } from "../../base/pacer.ts";
import type { FileEntry } from "../../files/files.ts";
import type { Outlines } from "../../sources/outlines.ts";
import type { SelectionContext } from "./compilation.ts";
import { follow } from "./follow.ts";

/** The listed files that a top reaches, and those that may act on it unasked, in the list's order. */
export function* neededOf(
  context: SelectionContext,
  outlines: Outlines,
  top: string,
  listed: FileEntry[],
): Work<FileEntry[]> {
  const always = yield* filter(listed, (file) => {
    const { units, macros, binds } = outlines.of(file);
    return units.length === 0 || macros.length > 0 || binds.length > 0;
  });
  const { compilation } = yield* follow(context, [top], always);
  return listed.filter(({ path }) => compilation.sources.has(path));
}
