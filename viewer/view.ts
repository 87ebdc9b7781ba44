// All that a person has chosen to see, and its form in an address.
import { type Radix, RADIXES } from "./values.ts";

export const MAX_ROWS = 500;

export interface Row {
  name: string;
  radix: Radix;
}

/** Times are in the waveform's units. The viewer chooses whatever is left out. */
export interface View {
  jobId: string;
  /** Which VCD, if the job left several. */
  artifact?: string;
  /** The job whose run is laid under this one. */
  against?: string;
  rows?: Row[];
  from?: number;
  to?: number;
  cursor?: number;
  marker?: number;
  /** The index of the first row in sight. */
  top?: number;
  /** The name of the row that the keys and buttons act on. */
  selected?: string;
  /** The signal and the time whose drivers are shown. */
  traced?: string;
  tracedAt?: number;
}

const TEXTS = ["artifact", "against", "selected", "traced"] as const;
const NUMBERS = ["from", "to", "cursor", "marker", "tracedAt", "top"] as const;

export const scopeOf = (name: string) => name.slice(0, name.lastIndexOf(".") + 1);
export const leafOf = (name: string) => name.slice(scopeOf(name).length);

export const byName = new Intl.Collator("en", { numeric: true }).compare;

/** A row is `radix=name`, within the scope of the last `in`, so that a scope's name is written once. */
export function toQuery(view: View): string {
  const query = new URLSearchParams();
  for (const key of [...NUMBERS, ...TEXTS]) if (view[key] !== undefined) query.set(key, String(view[key]));
  if (view.rows?.length === 0) query.set("in", "");
  let scope;
  for (const { name, radix } of view.rows ?? []) {
    if (scope !== scopeOf(name)) query.append("in", (scope = scopeOf(name)));
    query.append(radix, leafOf(name));
  }
  return query.toString();
}

export function fromQuery(jobId: string, text: string): View {
  const query = new URLSearchParams(text);
  const view: View = { jobId };
  for (const key of TEXTS) view[key] = query.get(key) || undefined;
  for (const key of NUMBERS) {
    const number = /^\d+$/.test(query.get(key) ?? "") ? Number(query.get(key)) : undefined;
    if (Number.isSafeInteger(number)) view[key] = number;
  }
  const rows = new Map<string, Row>();
  let scope = "";
  for (const [key, value] of query) {
    const radix = RADIXES.find((each) => each === key);
    if (key === "in") scope = value;
    else if (radix && value) rows.set(scope + value, { name: scope + value, radix });
  }
  if (rows.size > 0 || query.has("in")) view.rows = [...rows.values()];
  return view;
}
