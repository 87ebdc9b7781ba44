// The parts that pages are made of. Their styles are in styles/components.ts.
import { type Child, type JSX, type PropsWithChildren, useContext, useId } from "hono/jsx";
import { digest, EnclosingForm, INITIAL, useMistake, useTyped } from "./form-state.ts";

export { Badge, type Tone } from "../views/badge.tsx";
export { Card, Empty, Notice } from "../views/boxes.tsx";

interface Labelling {
  label: string;
  name: string;
  hint?: Child;
}

/** Ties a label, a hint and a mistake to a control, by an ID that is unique even where two forms share a field's name. */
function labelled({ label, name, hint }: Labelling, control: (ties: Record<string, unknown>) => Child) {
  const [id, mistake] = [useId(), useMistake(name, label)];
  const notes = [mistake ? `${id}-mistake` : "", hint ? `${id}-hint` : ""];
  const ties = { id, "aria-describedby": notes.join(" ").trim() || undefined };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {control(mistake ? { ...ties, "aria-invalid": "true", autofocus: true } : ties)}
      {mistake && (
        <p class="mistake" id={`${id}-mistake`} role="alert">
          {mistake}
        </p>
      )}
      {hint && (
        <p class="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

/** Tells a form's handler what a control held at first, so that it knows what the person changed. */
export const Initial = ({ name, value }: { name: string; value: string }) =>
  useContext(EnclosingForm) ? <input type="hidden" name={INITIAL + name} value={digest(value)} /> : null;

export function Field({ label, hint, ...input }: Labelling & JSX.IntrinsicElements["input"]) {
  const [value = input.value] = (input.type !== "password" && useTyped(input.name)) || [];
  return labelled({ label, hint, name: input.name }, (ties) => [
    <input {...ties} {...input} value={value} />,
    <Initial name={input.name} value={String(input.value ?? "")} />,
  ]);
}

export function TextArea({ label, hint, children, ...area }: Labelling & JSX.IntrinsicElements["textarea"]) {
  const initial = typeof children === "string" ? children : "";
  const [text = initial] = useTyped(area.name) ?? [];
  // A browser drops the first line break, which must not be the text's own.
  return labelled({ label, hint, name: area.name }, (ties) => [
    <textarea spellcheck={false} {...ties} {...area}>
      {"\n"}
      {text}
    </textarea>,
    <Initial name={area.name} value={initial} />,
  ]);
}

/** An option that is a string is its own label. */
type Option = string | { value: string; label: string };

export const optionsOf = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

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
  const [value = props.value] = useTyped(props.name) ?? [];
  return labelled(props, (ties) => [
    <select {...ties} name={props.name} required={props.required}>
      <Options options={props.options} value={value} />
    </select>,
    <Initial name={props.name} value={props.value ?? ""} />,
  ]);
}

export type ButtonProps = { variant?: "primary" | "danger" | "plain" } & JSX.IntrinsicElements["button"];

export function Button({ variant = "primary", ...button }: ButtonProps) {
  return <button type="submit" class={variant === "plain" ? "button" : `button ${variant}`} {...button} />;
}

/** A link that looks like a button. */
export const LinkButton = (link: JSX.IntrinsicElements["a"]) => <a class="button" {...link} />;

/** One term of a `dl`, with its value. */
export const Fact = ({ label, children }: PropsWithChildren<{ label: string }>) => (
  <>
    <dt>{label}</dt>
    <dd>{children}</dd>
  </>
);

/** Shows a time in UTC, since a page that runs no script cannot learn the reader's time zone. */
export function Time({ value }: { value: string | number }) {
  const time = new Date(value).toISOString();
  return <time datetime={time}>{`${time.slice(0, 10)} ${time.slice(11, 16)} UTC`}</time>;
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
