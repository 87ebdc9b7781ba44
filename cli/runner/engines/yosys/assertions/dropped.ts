// What goes with a `translate_off` region that is left out of the model.
import type { Place } from "../../../../../shared/rtl/logic/syntax.ts";
import { type Expanded, OFF, ON } from "./expand.ts";
import { assigns, conditionOf, type Tokens } from "./tokens.ts";

/** If such a region starts here, its end, and else 0. What only checks is kept. */
export function droppedUntil(tokens: Tokens, at: number): number {
  const end = tokens[at] === OFF ? tokens.indexOf(ON, at) + 1 || tokens.length : 0;
  return assigns(tokens.slice(at, end)) ? end : 0;
}

/** Where such a region names a module, task or function that has assertions, in itself or further down. */
export function droppedCheckers(sources: Expanded[]): (Place & { what: string })[] {
  if (!sources.some(({ tokens }) => tokens.includes(OFF))) return [];
  const units = sources.flatMap(({ tokens }) => tokens.flatMap((_, at) => unitAt(tokens, at) ?? []));
  const checkers = new Set(
    units
      .filter(({ body }) => body.some((_, at) => conditionOf(body, at) !== undefined))
      .map(({ name }) => name),
  );
  for (const checker of checkers)
    for (const { name, body } of units) if (body.includes(checker)) checkers.add(name);
  return sources.flatMap(({ tokens, places }) =>
    tokens.flatMap((_, from) => {
      const region = tokens.slice(from, droppedUntil(tokens, from));
      // A region that declares one has its assertions, which are then unsupported.
      const own = new Set(region.flatMap((__, at) => unitAt(region, at)?.name ?? []));
      const at = region.findIndex((token) => checkers.has(token) && !own.has(token));
      const place = at < 0 ? undefined : places[from + at];
      return place
        ? [{ ...place, what: `the assertions of ${region[at]}, used in a translate_off region` }]
        : [];
    }),
  );
}

function unitAt(tokens: Tokens, at: number): { name: string; body: Tokens } | undefined {
  const word = tokens[at] ?? "";
  if (!/^(?:module|interface|task|function)$/.test(word)) return undefined;
  const body = tokens.slice(at, Math.max(at, tokens.indexOf(`end${word}`, at)));
  const name = body[body.findIndex((token) => /^(?:[#(;]|import)$/.test(token)) - 1];
  return name === undefined ? undefined : { name, body };
}
