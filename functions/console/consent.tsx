// OAuth's authorization endpoint: a person decides which tools an app gets.
import { AuthorizationError, authorizationErrorRedirect } from "@cloudflare/workers-oauth-provider";
import type { z } from "zod";
import { settle } from "../../shared/base/errors.ts";
import { namesProject } from "../../shared/base/slug.ts";
import { counted } from "../../shared/base/text.ts";
import type { Catalog } from "../../shared/call/catalog.ts";
import { type Scope, SCOPES } from "../../shared/call/scopes.ts";
import type { Tool } from "../../shared/call/tool.ts";
import { type EdgeContext, originOf, requestIdOf } from "../../shared/edge/http/edge.ts";
import { limitPublicRate } from "../../shared/edge/http/public-rate.ts";
import { type ConsentRequest, readConsentRequest } from "../../shared/edge/oauth/consent.ts";
import { OAUTH_ROUTES } from "../../shared/edge/oauth/server.ts";
import { consentChoices, grantConsent } from "../admin/sessions.ts";
import { getIdentity } from "../tools/browse.ts";
import { consoleHandler } from "./ui/app.tsx";
import { Form, Notice } from "./ui/components.tsx";
import { AllowOrDeny, ProjectChoice } from "./ui/consent.tsx";
import { pageHeaders, setContentPolicy } from "./ui/headers.ts";
import { plainPage } from "./ui/layout.tsx";
import { readForm, run } from "./ui/session.ts";

type Identity = z.output<typeof getIdentity.output>;

/** Running code and each use of AI start unticked, so that each is a choice of its own. */
const SCOPE_CHOICES: Record<Scope, { title: string; ticked: boolean }> = {
  "cloud.read": { title: "Read your projects", ticked: true },
  "cloud.write": { title: "Change your projects", ticked: true },
  "cloud.execute": { title: "Run jobs and commands", ticked: false },
  "cloud.ai.read": { title: "See your AI connections", ticked: false },
  "cloud.ai.infer": { title: "Use your AI keys, which may cost money", ticked: false },
  "cloud.ai.credentials.write": { title: "Set up and remove your AI keys", ticked: false },
};

export function consentPages(catalog: Catalog) {
  return consoleHandler().on(["GET", "POST"], OAUTH_ROUTES.authorize, pageHeaders, async (c) => {
    await limitPublicRate(c, "authorize");
    const form = c.req.method === "POST" ? await readForm(c) : undefined;
    try {
      return await decide(
        c,
        catalog,
        await readConsentRequest(c.env, originOf(c), new URL(c.req.url).search),
        form,
      );
    } catch (error) {
      if (error instanceof AuthorizationError && error.redirectTo)
        return returnToApp(c, error.redirectTo, error.description);
      throw error;
    }
  });
}

/** Anyone can register an app, so a redirect for visitors who are signed out would be an open one (RFC 9700, 4.11.2). */
async function returnToApp(c: EdgeContext, url: string, fault: string) {
  const identity = await settle(requestIdOf(c), () => run(c, getIdentity));
  if (!identity.error) return c.redirect(url, 303);
  const content = (
    <>
      <p role="alert">The app's request is not valid: {fault.replace(/\.$/, "")}. Nothing was shared.</p>
      <p>
        If you began connecting there, <a href={url}>return to {new URL(url).host || "the app"}</a>.
      </p>
    </>
  );
  return plainPage(c, "That did not work", content, 400);
}

async function decide(
  c: EdgeContext,
  catalog: Catalog,
  consent: ConsentRequest,
  form: URLSearchParams | undefined,
) {
  const [identity, choices] = await Promise.all([run(c, getIdentity), run(c, consentChoices)]);
  const offered = catalog.named(choices.tools).filter(consent.asksFor);
  if (form && form.get("decision") !== "allow")
    return c.redirect(authorizationErrorRedirect(consent.request, "access_denied"), 303);

  const chosen = offered.filter(
    (tool) => form?.has("tool", tool.name) && tool.scopes.every((scope) => form.has("scope", scope)),
  );
  if (form && chosen.length > 0) {
    const { clientName, redirectHost } = consent.client;
    const name = `${clientName} (${redirectHost.slice(0, 100) || "an app"})`;
    const { tokenId, scopes } = await run(c, grantConsent, {
      name,
      tools: chosen.map((tool) => tool.name),
      projectId: form.get("projectId"),
    });
    return c.redirect(await consent.complete(identity.organization.id, tokenId, scopes), 303);
  }

  setContentPolicy(c, policySource(consent.request.redirectUri));
  const { pathname, search } = new URL(c.req.url);
  const [{ projects }, { projectName }] = [choices, consent];
  const pinned = projects.find((project) => namesProject(projectName ?? "", project));
  return plainPage(
    c,
    `Connect ${consent.client.clientName}`,
    <Form c={c} action={pathname + search}>
      <Introduction consent={consent} identity={identity} />
      {form && (
        <Notice tone="danger">Tick at least one tool and the heading above it, or deny the request.</Notice>
      )}
      {offered.length === 0 && (
        <Notice tone="danger">Your organization allows none of the tools that this app asks for.</Notice>
      )}
      {projectName && !pinned && (
        <Notice tone="warning">
          The app's address names a project that you cannot use. Allowing it opens the projects chosen below.
        </Notice>
      )}
      <ProjectChoice projects={projects} value={form?.get("projectId") ?? pinned?.projectId} />
      {SCOPES.map((scope) => (
        <ScopeChoice scope={scope} tools={offered.filter((tool) => tool.scopes[0] === scope)} sent={form} />
      ))}
      <AllowOrDeny client="The app" />
    </Form>,
    form && 400,
  );
}

/** The browser follows the form's redirect only to where the page's policy allows. Not every host can be named there. */
function policySource(redirectUri: string): string {
  const { origin, protocol } = new URL(redirectUri);
  return /^https?:\/\/[a-z0-9.-]+(?::\d+)?$/.test(origin) ? origin : protocol;
}

function Introduction({ consent: { client }, identity }: { consent: ConsentRequest; identity: Identity }) {
  const [email, organization] = [identity.user.email, identity.organization.name];
  return (
    <>
      <p>
        <strong>{client.clientName}</strong> asks to work as <strong>{email}</strong> in {organization}.{" "}
        {client.clientDomain ? (
          <>
            It is published by <strong>{client.clientDomain}</strong>.
          </>
        ) : (
          "The app chose that name itself, and nobody has verified it."
        )}
      </p>
      <p>
        Access will be sent to <strong>{client.redirectHost || "an app"}</strong>, at{" "}
        <code>{client.redirectUri}</code>
      </p>
      {(client.redirectIsLoopback || !client.redirectUri.startsWith("https:")) && (
        <Notice tone="warning">
          That is a program on this device. Allow it only if you just began connecting from it.
        </Notice>
      )}
    </>
  );
}

/** `sent` is the form as the person last sent it. What they unticked must not come back ticked. */
function ScopeChoice({ scope, tools, sent }: { scope: Scope; tools: Tool[]; sent?: URLSearchParams }) {
  if (tools.length === 0) return null;
  const { title, ticked } = SCOPE_CHOICES[scope];
  return (
    <fieldset class="choices scope">
      <legend>
        <label>
          <input type="checkbox" name="scope" value={scope} checked={sent?.has("scope", scope) ?? ticked} />{" "}
          <strong>{title}</strong>{" "}
          <code>
            {scope} · {counted(tools.length, "tool")}
          </code>
        </label>
      </legend>
      {tools.map((tool) => (
        <label>
          <input
            type="checkbox"
            name="tool"
            value={tool.name}
            checked={sent?.has("tool", tool.name) ?? true}
          />{" "}
          <strong>{tool.title}</strong> <code>{tool.name}</code>
        </label>
      ))}
    </fieldset>
  );
}
