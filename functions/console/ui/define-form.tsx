// A form's one definition, and the markup that sends it. form-page.tsx handles what is sent.
import type { Child, PropsWithChildren } from "hono/jsx";
import { z } from "zod";
import type { Failure } from "../../../shared/base/errors.ts";
import type { JsonObject } from "../../../shared/base/json.ts";
import type { Action } from "../../../shared/call/action.ts";
import { facts, type Facts, type FormCheck } from "../../../shared/call/forms.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { BareForm } from "./bare-form.tsx";
import { Button, type ButtonProps } from "./components.tsx";
import type { Wording } from "./form-problem.tsx";
import type { ShownSecret } from "./secret-page.tsx";

/** A form as it was sent. */
export interface Sent {
  c: EdgeContext;
  /** What was typed, with LF line breaks, and the form's `about`. */
  fields: Record<string, string>;
  /** What was typed, for a field that has several values. */
  typed: URLSearchParams;
  /** Whether the person changed a control from what the page put in it. */
  edited: (name: string) => boolean;
  shown: Facts;
  /** From the page's address. It is empty outside a project. */
  projectId: string;
}

export interface Question {
  title: string;
  /** What goes with it. */
  consequences: Child;
  button: string;
}

export interface FormDefinition<Result = unknown, Context = unknown> extends FormCheck<Context> {
  action: Action<Context> & { output: z.ZodType<Result> };
  /** By default, the filled fields that the action takes. Throw `invalidArgument` for a mistake in a field. */
  args?(sent: Sent): JsonObject | Promise<JsonObject>;
  /** For what cannot be undone. A destructive action's form must have it, or else `undoable`. */
  asks?(sent: Sent): Question | undefined | Promise<Question | undefined>;
  undoable?: true;
  /** In place of `asks`: the form itself has the person type what it is about to destroy. */
  confirmedByTyping?: true;
  wording?: Wording;
  /** Fields that never come back. List every password too. */
  secretFields?: string[];
  /** The address to go to, or a page. By default, the form's page. It also follows a resend. */
  done?(result: Result, sent: Sent, isResend: boolean): string | Response | Promise<string | Response>;
  /** The address to go to after a refusal which means that the thing is done already. */
  doneDespite?(failure: Failure, sent: Sent): string | undefined;
  /** In place of `done`, for a result that holds a secret. */
  showOnce?(result: Result, sent: Sent): ShownSecret;
}

/** Every form, for the catalog and for tests. */
export const allForms: FormDefinition[] = [];

/** The hidden fields that hold a `ticket`. A button's goes before that of the form around it. */
export const TICKET_FIELDS = { form: "formTicket", button: "buttonTicket" };

export const ticket = z.object({
  /** New each time that the page is shown. */
  id: z.uuid(),
  name: z.string(),
  about: z.record(z.string(), z.string()),
  shown: facts,
  generation: z.int().optional(),
});
export type Ticket = z.output<typeof ticket>;

export const keyOf = ({ name, about }: Pick<Ticket, "name" | "about">) => JSON.stringify([name, about]);

interface Placement {
  c: EdgeContext;
  /** On a project's page. The form is refused once the project has been reset. */
  project?: { generation: number };
  /** Which thing it acts on, such as a row's ID. */
  about?: Record<string, string>;
  /** What the page shows, made from the same data. It must equal what `current` then finds. */
  shown?: Facts;
  /** The page that handles it, if that is not this one. */
  at?: string;
}

/** The address of the page itself, without what told of an earlier form's outcome. */
export function ownAddress(c: EdgeContext): string {
  const url = new URL(c.req.url);
  url.searchParams.delete("done");
  return url.pathname + url.search;
}

/** For `current`: what the read that filled the page gives now. The read must have no `prepare`, and not pause. */
export const readNow = <Result, Context>(
  read: Action<Context> & { output: z.ZodType<Result> },
  context: Context,
  args: JsonObject = {},
): Result => read.output.parse(read.run(args, context, undefined));

/** Defines a form that acts once, only on what its page showed, and comes back as typed after a mistake. */
export function defineForm<Result, Context>(definition: FormDefinition<Result, Context>) {
  const { name, action } = definition;
  if (allForms.some((form) => form.name === name)) throw new TypeError(`Two forms are named ${name}`);
  if (
    action.effect === "destructive" &&
    !("asks" in definition) &&
    !definition.undoable &&
    !definition.confirmedByTyping
  )
    throw new TypeError(`The form ${name} must ask first, or be undoable`);
  // The question's page must send every field again, and may hold no secret.
  if ("asks" in definition && definition.secretFields)
    throw new TypeError(`The form ${name} cannot both ask first and take a secret`);
  allForms.push(definition);

  const ticketFor = ({ project, about = {}, shown = {} }: Placement) =>
    JSON.stringify({ id: crypto.randomUUID(), name, about, shown, generation: project?.generation });

  return {
    definition,
    Form: (props: PropsWithChildren<Placement & { id?: string; class?: string }>) => {
      const { c, about = {}, at = ownAddress(c) } = props;
      return (
        <BareForm c={c} action={at} formKey={keyOf({ name, about })} id={props.id} class={props.class}>
          <input type="hidden" name={TICKET_FIELDS.form} value={ticketFor(props)} />
          {props.children}
        </BareForm>
      );
    },
    /** Sends this form from within another of the page, or the one whose ID is `form`. What is typed there stays. */
    Button: ({ c, project, about, shown, ...button }: Omit<Placement, "at"> & ButtonProps) => (
      <Button
        variant="plain"
        formnovalidate
        name={TICKET_FIELDS.button}
        value={ticketFor({ c, project, about, shown })}
        {...button}
      />
    ),
  };
}
