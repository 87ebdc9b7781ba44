// What passes between a form's handler and the page that is shown after it.
import { createContext, useContext } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { sha256 } from "../../../shared/base/hash.ts";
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
  /** The digests of what the controls held at first. */
  initial: URLSearchParams;
  problem?: Problem;
  /** The query of the address that the form would have led to, had nothing typed needed keeping. */
  query?: URLSearchParams;
}

export const returnedForms = new WeakMap<EdgeContext, Returned>();

/** Set inside a form that is posted. */
export const EnclosingForm = createContext<{ returned?: Returned } | undefined>(undefined);

/** Before a control's name, it names the hidden field with the digest of what the control held at first. */
export const INITIAL = "initial.";

export const digest = (value: string) => sha256(value.replaceAll("\r\n", "\n")).slice(0, 16);

/** The same fields from the same showing of a page are one operation, which its receipt lets run only once. */
export function operationIdOf(showing: unknown, fields: unknown): string {
  const hash = sha256(JSON.stringify([showing, fields]));
  return hash.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

/** Whether the person changed a control. */
export const isEdited = ({ typed, initial }: Pick<Returned, "typed" | "initial">, name: string) =>
  typed.getAll(name).map(digest).join() !== initial.getAll(name).join();

/** What the person changed a field to, if its form came back. A field that they left alone shows what holds now. */
export function useTyped(name: string): string[] | undefined {
  const returned = useContext(EnclosingForm)?.returned;
  return returned && isEdited(returned, name) ? returned.typed.getAll(name) : undefined;
}

/** The same for one box. */
export function useTicked(name: string, value: string): boolean | undefined {
  const returned = useContext(EnclosingForm)?.returned;
  const ticked = returned?.typed.has(name, value);
  return ticked === returned?.initial.has(name, digest(value)) ? undefined : ticked;
}

/** The mistake in a field. An action's message starts with its argument's name, where a person needs the label. */
export function useMistake(name: string, label: string): string | undefined {
  const problem = useContext(EnclosingForm)?.returned?.problem;
  if (problem?.field !== name) return undefined;
  problem.placed = true;
  return problem.message.replace(/^\S+/, (first) => (first.split(/[.[]/)[0] === name ? label : first));
}

/** A parameter of the page's address, also where the page is shown in place of a redirect to that address. */
export const pageQuery = (c: EdgeContext, name: string): string | undefined =>
  returnedForms.get(c)?.query?.get(name) ?? c.req.query(name);
