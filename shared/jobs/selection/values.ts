// Parameters, from JSON values to the Verilog text that an engine is given.
import { clip, nearestName } from "../../base/text.ts";
import type { Parameter } from "../../rtl/declarations.ts";
import type { FileList } from "../../rtl/file-list.ts";
import { parameterExpression } from "../../rtl/settings.ts";
import { skipping, someOf } from "../protocol/skipped.ts";
import type { SelectionNotes } from "./notes.ts";

type Values<T> = Record<string, T> | undefined;

/** The settings serve every top of a project, so those of theirs that this top lacks are left out. */
export function mergeParameters(
  top: { name: string; parameters: Parameter[] },
  settings: Values<string | number>,
  request: Values<string | number>,
  notes: SelectionNotes,
) {
  const declared = new Map(top.parameters.map((parameter) => [parameter.name, parameter]));
  const unknown = new Map<string, string>();
  const merged = Object.entries({ ...settings, ...request }).filter(([name]) => {
    if (declared.has(name)) return true;
    const isAsked = Object.hasOwn(request ?? {}, name);
    const nearest = nearestName(name, [...declared.keys()]);
    const cause = isAsked
      ? `${top.name} declares no parameter ${clip(name)}.`
      : `${clip(name)} of rtl.parameters is left out, since ${top.name} does not declare it.`;
    const message = nearest ? `${cause} Did you mean ${nearest}?` : cause;
    unknown.set(name, message);
    notes.add(isAsked ? "warning" : "info", "unknown-parameter", message);
    return isAsked;
  });
  const why = [...unknown.values()].join(" ");
  return {
    values: Object.fromEntries(
      merged.map(([name, value]) => [name, parameterExpression(value, declared.get(name))]),
    ),
    skipped: unknown.size > 0 ? [skipping(`the value for ${someOf([...unknown.keys()])}`, why)] : [],
  };
}

/** The parameters that a file list sets. Only the top's can be set, and one list may serve several tops. */
export function listParameters(list: FileList | undefined, top: { name: string; parameters: Parameter[] }) {
  const declared = new Set(top.parameters.map(({ name }) => name));
  const { own = [], foreign = [] } = Object.groupBy(list?.parameters ?? [], ({ module = top.name, name }) =>
    module === top.name && declared.has(name) ? "own" : "foreign",
  );
  const names = someOf(foreign.map(({ module, name }) => (module ? `${module}.${name}` : name)));
  const why = `A job sets only the parameters that its top, ${top.name}, declares.`;
  return {
    values: Object.fromEntries(own.map(({ name, value }) => [name, value])),
    skipped: foreign.length > 0 ? [skipping(`the list's value for ${names}`, why)] : [],
  };
}

/** A plusarg that is given replaces the list's of that name. */
export function mergePlusargs(list: FileList | undefined, given: string[]): string[] {
  const nameOf = (plusarg: string) => plusarg.replaceAll(/^\+|=.*/gs, "");
  const names = new Set(given.map(nameOf));
  return [...given, ...(list?.plusargs ?? []).filter((plusarg) => !names.has(nameOf(plusarg)))];
}
