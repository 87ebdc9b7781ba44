// A refusal is shown beside the form that caused it, with what was typed still there.
import type { Child } from "hono/jsx";
import { CallError, errorStatuses, type Failure } from "../../../shared/base/errors.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { Button, Card, Notice } from "./components.tsx";
import { useTyped } from "./form-state.ts";
import { readForm } from "./session.ts";

export type Fields = Record<string, string>;

/** A failure that the person can mend by changing what they asked for. */
export class Refusal {
  readonly failure: Failure;
  readonly typed: Fields;
  /** The name of the form that was refused. */
  readonly form: string | undefined;

  constructor(failure: Failure, typed: Fields, form?: string) {
    this.failure = failure;
    this.typed = typed;
    this.form = form;
  }

  get status() {
    return errorStatuses[this.failure.code];
  }
}

/** Turns a caught error into a refusal. One that the person cannot mend is thrown again, for the error page. */
export function refused(error: unknown, typed: Fields = {}, form?: string): Refusal {
  if (!(error instanceof CallError) || [401, 403, 429].includes(errorStatuses[error.failure.code]))
    throw error;
  return new Refusal(error.failure, typed, form);
}

/** Handles a posted form and redirects to the address that `handle` returns, or shows the form's page again. */
export async function handleForm(
  c: EdgeContext,
  form: string,
  handle: (fields: Fields) => Promise<string>,
  showAgain: (c: EdgeContext, refusal: Refusal) => Promise<Response>,
): Promise<Response> {
  const fields = Object.fromEntries(await readForm(c));
  try {
    return c.redirect(await handle(fields), 303);
  } catch (error) {
    return showAgain(c, refused(error, fields, form));
  }
}

export const typedIn = (form: string, refusal?: Refusal): Fields | undefined =>
  refusal?.form === form ? refusal.typed : undefined;

interface FormCardProps {
  /** The form's name, and the fragment that scrolls to it. */
  name: string;
  title: string;
  description?: Child;
  refusal?: Refusal;
  done?: string | false;
  children: Child;
}

export function FormCard({ name, title, description, refusal, done, children }: FormCardProps) {
  return (
    <div id={name} class="split">
      <Card title={title} description={description}>
        <div class="stack">
          {refusal?.form === name && <Notice tone="danger">{refusal.failure.message}</Notice>}
          {done && <Notice tone="success">{done}</Notice>}
          {children}
        </div>
      </Card>
    </div>
  );
}

export function SearchBox({ action, label, value }: { action: string; label: string; value?: string }) {
  return (
    <form class="search" role="search" action={action}>
      <input type="search" name="query" value={value} aria-label={label} placeholder={label} />
      <Button variant="plain">Search</Button>
    </form>
  );
}

export function Checkbox({ label, name, checked }: { label: string; name: string; checked: boolean }) {
  return (
    <label>
      <input type="checkbox" name={name} value="true" checked={useTyped(name)?.includes("true") ?? checked} />
      {label}
    </label>
  );
}
