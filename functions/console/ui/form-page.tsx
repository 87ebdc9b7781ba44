// Serves a page together with its forms.
import { CallError, unwrap } from "../../../shared/base/errors.ts";
import { type JsonObject, parseJson } from "../../../shared/base/json.ts";
import { takesProjectId } from "../../../shared/call/action.ts";
import { invoke } from "../../../shared/call/invoke.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { consoleHandler } from "./app.tsx";
import { BareForm } from "./bare-form.tsx";
import { Button, LinkButton } from "./components.tsx";
import {
  type FormDefinition,
  keyOf,
  ownAddress,
  type Question,
  type Sent,
  ticket,
  type Ticket,
  TICKET_FIELDS,
} from "./define-form.tsx";
import { problemOf } from "./form-problem.tsx";
import { INITIAL, isEdited, operationIdOf, type Returned, returnedForms } from "./form-state.ts";
import { refused } from "./forms.tsx";
import { plainPage } from "./layout.tsx";
import { secretPage } from "./secret-page.tsx";
import { consoleCaller, readForm } from "./session.ts";

type Show = (c: EdgeContext) => Promise<Response>;

const CONFIRMED = "formConfirmed";
const OWN_FIELDS = new Set([...Object.values(TICKET_FIELDS), CONFIRMED]);

/** The forms post to the page's own address, so one that comes back leaves the browser at that page. */
export function pageWithForms(path: string, show: Show, forms: { definition: FormDefinition }[]) {
  const definitions = forms.map(({ definition }) => definition);
  return consoleHandler()
    .get(path, (c) => show(c))
    .post(path, (c) => handle(c, show, definitions));
}

async function handle(c: EdgeContext, show: Show, forms: FormDefinition[]): Promise<Response> {
  const posted = await readForm(c);
  const read = (field: string) => ticket.safeParse(parseJson(posted.get(field) ?? "null", "The form")).data;
  const around = read(TICKET_FIELDS.form);
  const own = read(TICKET_FIELDS.button) ?? around;
  const [form, holder] = [own, around].map((one) => forms.find(({ name }) => name === one?.name));
  if (!own || !around || !form || !holder)
    throw new CallError(
      "INVALID_ARGUMENT",
      "This form is out of date. Nothing was done. Open the page again.",
    );

  const entries = [...posted].filter(([name]) => !OWN_FIELDS.has(name));
  const [typed, initial] = [new URLSearchParams(), new URLSearchParams()];
  for (const [name, value] of entries) {
    if (name.startsWith(INITIAL)) initial.append(name.slice(INITIAL.length), value);
    // A browser sends every line break as CRLF.
    else typed.append(name, value.replaceAll("\r\n", "\n"));
  }
  const edited = (name: string) => isEdited({ typed, initial }, name);
  const fields = { ...Object.fromEntries(typed), ...own.about };
  const sent = { c, fields, typed, edited, shown: own.shown, projectId: c.req.param("projectId") ?? "" };
  const isPublic = ([name]: [string, string]) => !holder.secretFields?.includes(name);
  const kept = new URLSearchParams([...typed].filter(isPublic));
  const showAgain = (outcome: Pick<Returned, "problem" | "query">) => {
    returnedForms.set(c, { key: keyOf(around), typed: kept, initial, ...outcome });
    return show(c);
  };

  const operationId = operationIdOf(own, [...typed]);
  let result: JsonObject;
  try {
    const args = (await form.args?.(sent)) ?? takenFields(form, sent);
    const question = posted.has(CONFIRMED) ? undefined : await form.asks?.(sent);
    if (question) return await askFirst(c, question, [...posted].filter(isPublic));
    result = await act(form, own, sent, { operationId, ...args });
  } catch (error) {
    const { failure } = refused(error);
    const address = form.doneDespite?.(failure, sent);
    return address ? c.redirect(address, 303) : showAgain({ problem: problemOf(failure, form.wording) });
  }
  if (form.showOnce) {
    // A resend's result is empty once the secret is no longer held.
    const { data } = form.action.output.safeParse(result);
    return secretPage(c, operationId, data === undefined ? undefined : form.showOnce(data, sent));
  }
  const done = await form.done?.(form.action.output.parse(result), sent, result.replayed === true);
  if (typeof done === "object") return done;
  const next = new URL(done ?? ownAddress(c), c.req.url);
  // A redirect would lose what was typed into the form around the button.
  const hasTyping = [...kept].some(([name, value]) => value && edited(name));
  if (own !== around && next.pathname === new URL(c.req.url).pathname && hasTyping)
    return showAgain({ query: next.searchParams });
  return c.redirect(next.pathname + next.search + next.hash, 303);
}

const takenFields = ({ action }: FormDefinition, { fields }: Sent) =>
  Object.fromEntries(
    Object.entries(fields).filter(([name, value]) => value !== "" && name in action.arguments.schema.shape),
  );

async function act(form: FormDefinition, own: Ticket, { c, projectId }: Sent, given: JsonObject) {
  const { action, name } = form;
  const { about, shown, generation } = own;
  const { operationId, ...args } = given;
  const taken = Object.entries({ generation, operationId }).filter(
    ([argument, value]) => value !== undefined && argument in action.arguments.schema.shape,
  );
  const all = {
    ...args,
    ...(projectId && takesProjectId(action) && { projectId }),
    ...Object.fromEntries(taken),
  };
  const options = {
    idempotencyKey: String(operationId),
    form: { name, about, shown, secret: "showOnce" in form },
  };
  return unwrap(await invoke(consoleCaller(c), action, all, options));
}

function askFirst(c: EdgeContext, { title, consequences, button }: Question, fields: [string, string][]) {
  return plainPage(
    c,
    title,
    <BareForm c={c} action={ownAddress(c)}>
      {fields.map(([name, value]) => (
        <input type="hidden" name={name} value={value} />
      ))}
      <div class="prose">{consequences}</div>
      <div class="actions">
        <Button variant="danger" name={CONFIRMED} value="true">
          {button}
        </Button>
        <LinkButton href={ownAddress(c)}>Cancel</LinkButton>
      </div>
    </BareForm>,
  );
}
