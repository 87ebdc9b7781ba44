// Parts of forms, and what a page does with a refusal.
import type { Child } from "hono/jsx";
import { CallError, errorStatuses, type Failure } from "../../../shared/base/errors.ts";
import { Button, Card, Initial, Notice } from "./components.tsx";
import { useMistake, useTicked } from "./form-state.ts";

export type Fields = Record<string, string>;

/** A failure that the person can mend by changing what they asked for. */
export class Refusal {
  readonly failure: Failure;

  constructor(failure: Failure) {
    this.failure = failure;
  }

  get status() {
    return errorStatuses[this.failure.code];
  }
}

/** Turns a caught error into a refusal. One that the person cannot mend is thrown again, for the error page. */
export function refused(error: unknown): Refusal {
  if (!(error instanceof CallError) || [401, 403, 429].includes(errorStatuses[error.failure.code]))
    throw error;
  return new Refusal(error.failure);
}

interface FormCardProps {
  /** The fragment that scrolls to it. */
  name: string;
  title: string;
  description?: Child;
  done?: string | false;
  children: Child;
}

export function FormCard({ name, title, description, done, children }: FormCardProps) {
  return (
    <div id={name} class="split">
      <Card title={title} description={description}>
        <div class="stack">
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

interface CheckboxProps {
  label: Child;
  name: string;
  /** For one of several boxes of the same name. */
  value?: string;
  checked: boolean;
}

export function Checkbox({ label, name, value = "true", checked }: CheckboxProps) {
  // A mistake in one of several boxes of a name stands in their `Choices`.
  const mistake = value === "true" && typeof label === "string" ? useMistake(name, label) : undefined;
  return (
    <>
      <label>
        <input
          type="checkbox"
          name={name}
          value={value}
          checked={useTicked(name, value) ?? checked}
          {...(mistake && { "aria-invalid": "true", autofocus: true })}
        />
        {label}
        {checked && <Initial name={name} value={value} />}
      </label>
      {mistake && (
        <p class="mistake" role="alert">
          {mistake}
        </p>
      )}
    </>
  );
}

/** Boxes of one name, with any mistake in the choice. */
export function Choices({ label, name, children }: { label: string; name: string; children: Child }) {
  const mistake = useMistake(name, label);
  return (
    <fieldset>
      <legend>{label}</legend>
      {children}
      {mistake && (
        <p class="mistake" role="alert">
          {mistake}
        </p>
      )}
    </fieldset>
  );
}
