/** The named fields of a form or a query that were filled in, as an action's arguments. */
export function filled(fields: URLSearchParams, ...names: string[]): Record<string, string> {
  return Object.fromEntries([...fields].filter(([name, value]) => names.includes(name) && value !== ""));
}

export const queryOf = (url: string, ...names: string[]) => filled(new URL(url).searchParams, ...names);
