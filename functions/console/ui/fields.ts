import type { EdgeContext } from "../../../shared/edge/http/edge.ts";

/** The named fields of a form or a query that were filled in, as an action's arguments. */
export function filled(fields: URLSearchParams, ...names: string[]): Record<string, string> {
  return Object.fromEntries([...fields].filter(([name, value]) => names.includes(name) && value !== ""));
}

export const queryOf = (c: EdgeContext, ...names: string[]) =>
  filled(new URL(c.req.url).searchParams, ...names);
