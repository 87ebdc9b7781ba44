// The parts that pages are made of. Their styles are in styles/components.ts.
import { type Child, type JSX, type PropsWithChildren, useId } from "hono/jsx";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { FORM_TOKEN_FIELD, formToken } from "./session.ts";

export type Tone = "neutral" | "info" | "success" | "warning" | "danger";

/** The class `row` lays fields side by side, and `actions` does the same for buttons. */
export function Form(props: PropsWithChildren<{ c: EdgeContext; action: string; class?: string }>) {
  return (
    <form method="post" action={props.action} class={props.class}>
      <input type="hidden" name={FORM_TOKEN_FIELD} value={formToken(props.c)} />
      {props.children}
    </form>
  );
}

interface Labelling {
  label: string;
  name: string;
  hint?: Child;
}

/** Ties a label and a hint to a control, by an ID that is unique even where two forms share a field's name. */
function labelled(label: string, hint: Child, control: (ties: Record<string, string>) => Child) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {control({ id, ...(hint ? { "aria-describedby": `${id}-hint` } : {}) })}
      {hint && (
        <p class="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

export function Field({ label, hint, ...input }: Labelling & JSX.IntrinsicElements["input"]) {
  return labelled(label, hint, (ties) => <input {...ties} {...input} />);
}

export function TextArea({ label, hint, ...area }: Labelling & JSX.IntrinsicElements["textarea"]) {
  return labelled(label, hint, (ties) => <textarea spellcheck={false} {...ties} {...area} />);
}

/** An option that is a string is its own label. */
type Option = string | { value: string; label: string };

export function Options({ options, value }: { options: readonly Option[]; value?: string }) {
  return (
    <>
      {options
        .map((option) => (typeof option === "string" ? { value: option, label: option } : option))
        .map((option) => (
          <option value={option.value} selected={option.value === value}>
            {option.label}
          </option>
        ))}
    </>
  );
}

export function Select(
  props: Labelling & { options: readonly Option[]; value?: string; required?: boolean },
) {
  return labelled(props.label, props.hint, (ties) => (
    <select {...ties} name={props.name} required={props.required}>
      <Options options={props.options} value={props.value} />
    </select>
  ));
}

type ButtonProps = { variant?: "primary" | "danger" | "plain" } & JSX.IntrinsicElements["button"];

export function Button({ variant = "primary", ...button }: ButtonProps) {
  return <button type="submit" class={variant === "plain" ? "button" : `button ${variant}`} {...button} />;
}

/** `children` are the rows. An empty heading is that of a column of buttons. */
export function Table(props: PropsWithChildren<{ caption: string; headings: readonly string[] }>) {
  return (
    <div class="table" role="group" aria-label={props.caption} tabindex={0}>
      <table>
        <caption class="visually-hidden">{props.caption}</caption>
        <thead>
          <tr>
            {props.headings.map((heading) => (
              <th scope="col">{heading || <span class="visually-hidden">Actions</span>}</th>
            ))}
          </tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </div>
  );
}

export function Badge({ tone = "neutral", children }: PropsWithChildren<{ tone?: Tone }>) {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}

export function Notice({ tone = "info", children }: PropsWithChildren<{ tone?: Tone }>) {
  return (
    <div class={`notice tone-${tone}`} role={tone === "danger" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Card(props: PropsWithChildren<{ title: string; description?: Child }>) {
  return (
    <section class="card">
      <header>
        <h2>{props.title}</h2>
        {props.description && <p>{props.description}</p>}
      </header>
      {props.children}
    </section>
  );
}

export function Empty({ children }: PropsWithChildren) {
  return <div class="empty">{children}</div>;
}

/** Shows a time in UTC, since a page that runs no script cannot learn the reader's time zone. */
export function Time({ value }: { value: string | number }) {
  const time = new Date(value).toISOString();
  return <time datetime={time}>{`${time.slice(0, 10)} ${time.slice(11, 16)} UTC`}</time>;
}

/** A link to this page with `cursor` as its query parameter `name`, or nothing on the last page. */
export function NextPage(props: { c: EdgeContext; cursor: string | null | undefined; name?: string }) {
  if (!props.cursor) return null;
  const { pathname, searchParams } = new URL(props.c.req.url);
  searchParams.set(props.name ?? "cursor", props.cursor);
  return (
    <a class="button" rel="next" href={`${pathname}?${searchParams.toString()}`}>
      Next page
    </a>
  );
}

/** A value that is shown once. One click selects all of it. */
export function Secret({ children }: PropsWithChildren) {
  return <code class="secret">{children}</code>;
}

export function CodeBlock({ children }: PropsWithChildren) {
  return (
    <pre class="code-block" tabindex={0}>
      <code>{children}</code>
    </pre>
  );
}
