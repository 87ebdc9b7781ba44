import type { z } from "zod";
import { CallError, errorStatuses, type Failure, settle } from "../../../shared/base/errors.ts";
import { type EdgeContext, requestIdOf } from "../../../shared/edge/http/edge.ts";
import { PROVIDERS_PAGE as PATH } from "../../../shared/providers/authorization.ts";
import { ProviderError } from "../../../shared/providers/failures.ts";
import { provider } from "../../../shared/providers/hosts.ts";
import { connectProvider } from "../../admin/providers.ts";
import { listProviders } from "../../tools/members.ts";
import { Notice } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { page } from "../ui/layout.tsx";
import { redirectWith, SuccessNotice } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";
import { connectForm, disconnectForm, providerCard } from "./provider-card.tsx";

function providerOf(c: EdgeContext): z.output<typeof provider> {
  const name = provider.safeParse(c.req.param("provider")).data;
  if (name) return name;
  throw new CallError("NOT_FOUND", "The Git providers are GitHub and GitLab. Check the address.");
}

async function showProviders(c: EdgeContext, failure?: Failure) {
  const { connections, delegated } = await run(c, listProviders);
  const cards = provider.options.map((name) =>
    providerCard(
      c,
      name,
      connections.find((connection) => connection.provider === name),
    ),
  );
  return page(
    c,
    { title: "Git providers", section: PATH, status: failure && errorStatuses[failure.code] },
    <>
      <p class="muted">
        Your assistants fetch and push as you through these connections, and push only to a project's source.
        The tokens stay on the server.
      </p>
      <SuccessNotice c={c} />
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      {delegated ? (
        <Notice tone="warning">
          This session comes from a token that someone else made for you, so it cannot use your Git providers.
          Sign in with an administrator's link, or single sign-on.
        </Notice>
      ) : (
        <div class="columns">{await Promise.all(cards)}</div>
      )}
    </>,
  );
}

export const providersPage = pageWithForms(PATH, showProviders, [connectForm, disconnectForm]);

providersPage.get(`${PATH}/:provider/callback`, async (c) => {
  const name = providerOf(c);
  const { code, state = "", error } = queryOf(c, "code", "state", "error");
  if (error === "access_denied") return redirectWith(c, PATH, "declined");
  // GitHub may send a person here after an installation, with a code that nobody here asked for.
  if (c.req.query("setup_action") && !state) return c.redirect(PATH, 303);
  if (!code) return showProviders(c, new ProviderError(name, "client_refused").failure);
  const outcome = await settle(requestIdOf(c), () =>
    run(c, connectProvider, { provider: name, code, state }),
  );
  return outcome.error ? showProviders(c, outcome.error) : redirectWith(c, PATH, "connected");
});
