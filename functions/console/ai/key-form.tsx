// The one-use form behind `setupUrl`.
import { AI_PAGE, PROVIDERS } from "../../../shared/ai/endpoints.ts";
import { SETUP_PAGE } from "../../../shared/ai/setups.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { showAiSetup, submitAiKey } from "../../admin/ai.ts";
import { getIdentity } from "../../tools/browse.ts";
import { Button, Field, LinkButton, Time } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { pageWithForms } from "../ui/form-page.tsx";
import { plainPage } from "../ui/layout.tsx";
import { withOutcome } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";

const saveKey = defineForm({
  name: "ai.save-key",
  action: submitAiKey,
  undoable: true,
  secretFields: ["key"],
  args: ({ c, fields: { key } }) => ({ ticket: c.req.param("ticket"), key }),
  wording: { PROVIDER_ERROR: { field: "key" } },
  done: () => withOutcome(AI_PAGE, "connected"),
});

async function showForm(c: EdgeContext) {
  const { provider, url, replaces, expiresAt } = await run(c, showAiSetup, { ticket: c.req.param("ticket") });
  const { user } = await run(c, getIdentity);
  return plainPage(
    c,
    `Your ${PROVIDERS[provider].label} key`,
    <saveKey.Form c={c}>
      <p>
        This key is for <strong>{user.email}</strong> alone. Bondpad keeps it encrypted, never shows it again,
        and sends it only to <strong>{new URL(url).host}</strong>.
        {replaces && " Your present key stays until this one is accepted."}
      </p>
      <Field
        label="API key"
        name="key"
        type="password"
        required
        maxlength={2048}
        autocomplete="off"
        hint="Enter it yourself, and never give it to an assistant."
      />
      <div class="actions">
        <Button>Check and save</Button>
        <LinkButton href={AI_PAGE}>Cancel</LinkButton>
      </div>
      <p class="hint">
        This link saves one key, until <Time value={expiresAt} />.
      </p>
    </saveKey.Form>,
  );
}

export const keyFormPage = pageWithForms(`${SETUP_PAGE}/:ticket`, showForm, [saveKey]);
