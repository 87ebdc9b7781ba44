import type { PropsWithChildren } from "hono/jsx";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { EnclosingForm, returnedForms } from "./form-state.ts";
import { FORM_TOKEN_FIELD, formToken } from "./session.ts";

interface Props {
  c: EdgeContext;
  action: string;
  /** Tells it from the page's other forms when it comes back. By default, `action`. */
  formKey?: string;
  id?: string;
  /** `row` lays fields side by side, and `actions` does the same for buttons. */
  class?: string;
}

/**
 * A form that has only the CSRF token. It is for signing in and out, OAuth's consent and what a script sends.
 * Any other is made with `defineForm`, and a test fails if it is not.
 */
export function BareForm({ c, action, formKey = action, children, ...form }: PropsWithChildren<Props>) {
  const returned = returnedForms.get(c);
  return (
    <form method="post" action={action} id={form.id} class={form.class}>
      <input type="hidden" name={FORM_TOKEN_FIELD} value={formToken(c)} />
      <EnclosingForm.Provider value={returned?.key === formKey ? { returned } : {}}>
        {children}
      </EnclosingForm.Provider>
    </form>
  );
}
