// The one-use form behind `setupUrl`.
import { AI_PAGE, PROVIDERS } from "../../../shared/ai/endpoints.ts";
import { SETUP_PAGE } from "../../../shared/ai/setups.ts";
import { CallError, errorStatuses, type Failure, settle } from "../../../shared/base/errors.ts";
import { type EdgeContext, requestIdOf } from "../../../shared/edge/http/edge.ts";
import { showAiSetup, submitAiKey } from "../../admin/ai.ts";
import { getIdentity } from "../../tools/browse.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Button, Field, Form, LinkButton, Notice, Time } from "../ui/components.tsx";
import { plainPage } from "../ui/layout.tsx";
import { redirectWith } from "../ui/outcome.tsx";
import { readForm, run } from "../ui/session.ts";

const ROUTE = `${SETUP_PAGE}/:ticket`;

async function showForm(c: EdgeContext, failure?: Failure) {
  const { provider, url, replaces, expiresAt } = await run(c, showAiSetup, { ticket: c.req.param("ticket") });
  const { user } = await run(c, getIdentity);
  return plainPage(
    c,
    `Your ${PROVIDERS[provider].label} key`,
    <Form c={c} action={c.req.path}>
      <p>
        This key is for <strong>{user.email}</strong> alone. Bondpad keeps it encrypted, never shows it again,
        and sends it only to <strong>{new URL(url).host}</strong>.
        {replaces && " Your present key stays until this one is accepted."}
      </p>
      {failure && <Notice tone="danger">The key was not saved. {failure.message}</Notice>}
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
    </Form>,
    failure && errorStatuses[failure.code],
  );
}

export const keyFormPage = consoleHandler();

keyFormPage.get(ROUTE, (c) => showForm(c));

keyFormPage.post(ROUTE, async (c) => {
  const key = (await readForm(c)).get("key");
  const { error } = await settle(requestIdOf(c), () =>
    run(c, submitAiKey, { ticket: c.req.param("ticket"), key }),
  );
  if (!error) return redirectWith(c, AI_PAGE, "connected");
  if (error.code === "PROVIDER_ERROR" || error.code === "INVALID_ARGUMENT") return showForm(c, error);
  throw CallError.from(error);
});
