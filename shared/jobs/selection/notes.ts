import { Lines } from "../../base/lines.ts";
import { clip, listSome } from "../../base/text.ts";
import type { Locator } from "../../sources/locator.ts";
import { type JobDiagnostic, MAX_MESSAGE_LENGTH } from "../protocol/plan.ts";
import type { Use } from "./compilation.ts";
import { clashingNames, type IsOtherVariant } from "./duplicates.ts";
import type { Followed } from "./follow.ts";
import type { SourceIndex } from "./source-index.ts";

const MAX_OF_A_KIND = 25;

/** What the choice of sources has to tell the user. */
export class SelectionNotes {
  readonly #index: SourceIndex;
  readonly #notes: JobDiagnostic[] = [];
  readonly #counts = new Map<string, number>();

  constructor(index: SourceIndex) {
    this.#index = index;
  }

  add(severity: "warning" | "info", code: string, message: string, use?: Use): void {
    const count = (this.#counts.get(code) ?? 0) + 1;
    this.#counts.set(code, count);
    if (count > MAX_OF_A_KIND) return;
    this.#notes.push({
      severity,
      code,
      message: clip(message, MAX_MESSAGE_LENGTH - 1),
      path: use?.file.path ?? null,
      line: use ? new Lines(this.#index.text(use.file)).numberAt(use.mention.offset) : null,
      column: null,
    });
  }

  /** Every note, warnings first. */
  all(): JobDiagnostic[] {
    const more = [...this.#counts]
      .filter(([, count]) => count > MAX_OF_A_KIND)
      .map(([code, count]): JobDiagnostic => {
        const message = `${count - MAX_OF_A_KIND} more notes of this kind are left out.`;
        return { severity: "info", code, message, path: null, line: null, column: null };
      });
    return [...this.#notes, ...more].toSorted(
      (a, b) => Number(a.severity === "info") - Number(b.severity === "info"),
    );
  }
}

/** Notes what was missing and what was chosen. A missing part is no error, since parameters often turn its branch off. */
export function describeChoices(
  notes: SelectionNotes,
  followed: Followed,
  stubbed: Set<string>,
  {
    locator,
    isPreferred,
    isOtherVariant,
    forDevice,
  }: {
    locator: Locator;
    isPreferred: (path: string) => boolean;
    isOtherVariant: IsOtherVariant;
    forDevice: boolean;
  },
): void {
  const { compilation, unresolved, macroFiles } = followed;
  for (const [name, [use]] of Map.groupBy(unresolved, ({ mention }) => mention.name)) {
    if (stubbed.has(name)) {
      const message = `${name} is a stub, by rtl.blackboxes. Its port directions are guessed from its instances, and nothing in it is checked or simulated.`;
      if (!forDevice) notes.add("warning", "blackbox", message, use);
    } else {
      const message = `No chosen file declares ${name}. If it is a vendor cell, name it in rtl.blackboxes; otherwise add its file, or check rtl.sources, rtl.exclude and rtl.defines.`;
      notes.add("info", "missing-module", message, use);
    }
  }
  for (const [name, use] of compilation.missingIncludes) {
    const advice =
      locator.whyMissed(name) ??
      "Add it, or name its folder in rtl.includeDirs; a path outside the project is never read.";
    notes.add(
      "info",
      "missing-include",
      `The include ${clip(name, 200)} is not in the project. ${advice}`,
      use,
    );
  }
  for (const { name, use } of compilation.undefinedMacros.values())
    notes.add("info", "missing-macro", `The macro ${name} is not defined. rtl.defines can give it.`, use);
  const clashing = clashingNames(compilation);
  for (const { name, use, candidates } of compilation.choices.values()) {
    const [taken = "", ...rest] = candidates.map(({ path }) => path);
    const isChosenByPaths = rest.every(
      (path) => !isPreferred(path) && (isPreferred(taken) || isOtherVariant(path, taken)),
    );
    if (clashing.has(name)) continue;
    const [chosen, ...others] = candidates.map(({ path }) => clip(path, 200));

    const advice = isChosenByPaths ? "" : " To choose another, give paths or set rtl.exclude.";
    const message = `${name} is taken from ${chosen}, not from ${listSome(others, 3, Infinity)}.${advice}`;
    notes.add("info", "duplicate", message, use);
  }
  for (const [{ path }, use] of macroFiles) {
    if (!use) continue;
    const message = `${path} is compiled first, since it defines ${use.mention.name}, which is used here without an include.`;
    notes.add("info", "macro-file", message, use);
  }
}
