// What passes between a form's handler and the page that is shown after it.
import { createContext, useContext } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { ChangedFacts } from "../../../shared/call/forms.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";

export interface Problem {
  status: ContentfulStatusCode;
  message: string;
  /** The name of the field that holds the mistake. */
  field?: string;
  /** How things differ from what the page showed. */
  changed?: ChangedFacts;
  /** Set once it stands beside its field. Otherwise the page shows it at the top. */
  placed?: boolean;
}

/** A form that comes back to the person. */
export interface Returned {
  /** Which of the page's forms held the fields. */
  key: string;
  /** Holds no secret. */
  typed: URLSearchParams;
  problem?: Problem;
  /** The query of the address that the form would have led to, had nothing typed needed keeping. */
  query?: URLSearchParams;
}

export const returnedForms = new WeakMap<EdgeContext, Returned>();

/** Set inside the form that came back. */
export const ReturnedForm = createContext<Returned | undefined>(undefined);

/** What was sent in a field of the enclosing form, if that form came back. */
export const useTyped = (name: string): string[] | undefined => useContext(ReturnedForm)?.typed.getAll(name);

/** The mistake in a field. An action's message starts with its argument's name, where a person needs the label. */
export function useMistake(name: string, label: string): string | undefined {
  const problem = useContext(ReturnedForm)?.problem;
  if (problem?.field !== name) return undefined;
  problem.placed = true;
  return problem.message.replace(/^\S+/, (first) => (first.split(/[.[]/)[0] === name ? label : first));
}

/** A parameter of the page's address, also where the page is shown in place of a redirect to that address. */
export const pageQuery = (c: EdgeContext, name: string): string | undefined =>
  returnedForms.get(c)?.query?.get(name) ?? c.req.query(name);
