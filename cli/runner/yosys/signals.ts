import type { JobDiagnostic } from "../../../shared/jobs/plan.ts";
import { Lines } from "../../../shared/lines.ts";
import { readOutline, type Unit } from "../../../shared/rtl/outline.ts";
import { tokenize } from "../../../shared/rtl/tokenize.ts";
import { sourceText } from "../../../shared/sources/source-text.ts";
import type { Job } from "../engine.ts";
import { NOWHERE } from "./slang-diagnostics.ts";

export type Place = Pick<JobDiagnostic, "path" | "line" | "column">;

interface Module {
  unit: Unit;
  path: string;
  text: string;
  /** Where each name first stands in it, which is its declaration. */
  places?: Map<string, Place>;
}

/** Finds where a signal is declared, since a lowered wire keeps only its hierarchical name. */
export class Signals {
  readonly #job: Job;
  #modules: Map<string, Module> | undefined;

  constructor(job: Job) {
    this.#job = job;
  }

  /** For a name such as `u_core.gen[0].u_alu.sum`. */
  placeOf(signal: string): Place {
    const modules = (this.#modules ??= modulesOf(this.#job));
    const names = signal.replaceAll(/\s*\[[^\]]*\]/g, "").split(".");
    let scope = [modules.get(this.#job.plan.top)].filter((module) => module !== undefined);
    for (const name of names.slice(0, -1)) {
      // Branches of a generate block can give one instance name to several modules.
      const inner = scope
        .flatMap(({ unit }) => unit.instances.filter(({ instance }) => instance === name))
        .flatMap(({ module }) => modules.get(module) ?? []);
      if (inner.length > 0) scope = [...new Set(inner)];
    }
    const places = scope.map((module) => (module.places ??= placesIn(module)).get(names.at(-1) ?? ""));
    return places.find((place) => place !== undefined) ?? NOWHERE;
  }
}

function modulesOf({ files }: Job): Map<string, Module> {
  const modules = [...files].flatMap(([path, bytes]) => {
    const text = sourceText(bytes);
    return readOutline(text).units.map((unit) => [unit.name, { unit, path, text }] as const);
  });
  return new Map(modules);
}

function placesIn({ unit, path, text }: Module): Map<string, Place> {
  const { texts, starts } = tokenize(text);
  const lines = new Lines(text);
  const places = new Map<string, Place>();
  texts.forEach((name, index) => {
    if (places.has(name) || texts[index - 1] === ".") return;
    const offset = starts[index] ?? 0;
    const line = lines.numberAt(offset);
    if (line >= unit.line && line <= unit.endLine)
      places.set(name, { path, line, column: offset - text.lastIndexOf("\n", offset) });
  });
  return places;
}
