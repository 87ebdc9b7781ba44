// OAuth's authorization endpoint: a person decides which tools an app gets.
import { AuthorizationError, authorizationErrorRedirect } from "@cloudflare/workers-oauth-provider";
import type { z } from "zod";
import type { EarlierConsent } from "../../shared/access/consents.ts";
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
import { CodeAlreadyUsed } from "../../shared/edge/oauth/store.ts";
import { consentChoices } from "../admin/sessions.ts";
import { getIdentity } from "../tools/browse.ts";
import { grantOnce, mistakeIn, sentAlready, Showing, ToolsMistake } from "./consent-form.tsx";
import { consoleHandler } from "./ui/app.tsx";
import { BareForm } from "./ui/bare-form.tsx";
import { Badge, Notice } from "./ui/components.tsx";
import { AllowOrDeny, ProjectChoice } from "./ui/consent.tsx";
import { pageHeaders } from "./ui/headers.ts";
import { continueTo, plainPage } from "./ui/layout.tsx";
import { readForm, run } from "./ui/session.ts";
import { WaysRound } from "./ui/ways-round.tsx";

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
      if (error instanceof CodeAlreadyUsed) return sentAlready(c);
      if (error instanceof AuthorizationError && error.redirectTo)
        return returnToApp(c, error.redirectTo, error.description);
      throw error;
    }
  });
}

/** Anyone can register an app, so a redirect for visitors who are signed out would be an open one (RFC 9700, 4.11.2). */
async function returnToApp(c: EdgeContext, url: string, fault: string) {
  const identity = await settle(requestIdOf(c), () => run(c, getIdentity));
  if (!identity.error) return leaveFor(c, url);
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
  // Many apps register anew each time, so an app is known by its name and by where its access goes.
  const name = `${consent.client.clientName} (${consent.client.redirectHost.slice(0, 100) || "an app"})`;
  const [identity, choices] = await Promise.all([run(c, getIdentity), run(c, consentChoices, { app: name })]);
  const { clientId } = consent.request;
  const earlier = choices.earlier && asKnownTo(clientId, choices.earlier);
  const offered = catalog.named(choices.tools).filter(consent.asksFor);
  if (form && form.get("decision") !== "allow")
    return leaveFor(c, authorizationErrorRedirect(consent.request, "access_denied"));

  const chosen = offered.filter(
    (tool) => form?.has("tool", tool.name) && tool.scopes.every((scope) => form.has("scope", scope)),
  );
  if (form && !mistakeIn(c, form, chosen, choices.projects)) {
    const boxes = { ...earlier?.boxes, ...boxesOf(form, offered) };
    const { tokenId, scopes } = await grantOnce(c, form, {
      name,
      tools: chosen.map((tool) => tool.name),
      declined: offered.filter((tool) => !chosen.includes(tool)).map((tool) => tool.name),
      choices: { clientId, boxes, projectId: form.get("projectId") || undefined },
      projectId: form.get("projectId"),
    });
    return leaveFor(c, await consent.complete(identity.organization.id, tokenId, scopes));
  }

  const { pathname, search } = new URL(c.req.url);
  const [{ projects }, { projectName }] = [choices, consent];
  const pinned = projects.find((project) => namesProject(projectName ?? "", project));
  return plainPage(
    c,
    `Connect ${consent.client.clientName}`,
    <BareForm c={c} action={pathname + search}>
      <Introduction consent={consent} identity={identity} />
      <Showing />
      {offered.length === 0 && (
        <Notice tone="danger">Your organization allows none of the tools that this app asks for.</Notice>
      )}
      {projectName && !pinned && (
        <Notice tone="warning">
          The app's address names a project that you cannot use. Allowing it opens the projects chosen below.
        </Notice>
      )}
      {earlier && (
        <p class="muted">
          These are your earlier choices for this app. What it did not ask for then is marked New.
        </p>
      )}
      <ProjectChoice
        projects={projects}
        value={form?.get("projectId") ?? pinned?.projectId ?? earlier?.projectId}
      />
      <ToolsMistake />
      {SCOPES.map((scope) => (
        <ScopeChoice
          scope={scope}
          offered={offered}
          earlier={earlier?.boxes}
          sent={form && boxesOf(form, offered)}
        />
      ))}
      <AllowOrDeny client="The app" />
    </BareForm>,
    form && 400,
  );
}

/** A callback may redirect again, as Claude's does to its app, so the form is never answered with a redirect. */
function leaveFor(c: EdgeContext, url: string) {
  if (c.req.method !== "POST") return c.redirect(url, 303);
  return continueTo(c, url, "Returning to the app", new URL(url).host || "the app");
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

type Boxes = EarlierConsent["boxes"];

const boxesOf = (form: URLSearchParams, offered: Tool[]): Boxes =>
  Object.fromEntries(
    offered.flatMap(({ name, scopes }) => [
      [name, form.has("tool", name)],
      ...scopes.map((scope): [string, boolean] => [scope, form.has("scope", scope)]),
    ]),
  );

/** Any app can take another's name, so a new registration must be given code and AI afresh. */
function asKnownTo(clientId: string, earlier: EarlierConsent): EarlierConsent {
  if (clientId === earlier.clientId) return earlier;
  const explicit = SCOPES.filter((scope) => !SCOPE_CHOICES[scope].ticked && scope in earlier.boxes);
  return {
    ...earlier,
    boxes: { ...earlier.boxes, ...Object.fromEntries(explicit.map((scope) => [scope, false])) },
  };
}

/** What a person unticked, in the form that they just `sent` or an `earlier` one, must not come back ticked. */
function ScopeChoice({
  scope,
  offered,
  earlier,
  sent,
}: {
  scope: Scope;
  offered: Tool[];
  earlier?: Boxes;
  sent?: Boxes;
}) {
  const tools = offered.filter((tool) => tool.scopes[0] === scope);
  if (tools.length === 0) return null;
  const { title, ticked } = SCOPE_CHOICES[scope];
  const boxes = sent ?? earlier ?? {};
  const newBadge = (name: string) => earlier && !(name in earlier) && <Badge tone="info">New</Badge>;
  // A tool that is new under a heading that the person has seen starts unticked.
  const isFirstTime = !(scope in boxes);
  const among = offered.map(({ name }) => name);
  return (
    <fieldset class="choices scope">
      <legend>
        <label>
          <input type="checkbox" name="scope" value={scope} checked={boxes[scope] ?? ticked} />{" "}
          <strong>{title}</strong> {newBadge(scope)}
          <code>
            {scope} · {counted(tools.length, "tool")}
          </code>
        </label>
      </legend>
      {tools.map((tool) => (
        <>
          <label>
            <input type="checkbox" name="tool" value={tool.name} checked={boxes[tool.name] ?? isFirstTime} />{" "}
            <strong>{tool.title}</strong> {newBadge(tool.name)}
            <code>{tool.name}</code>
          </label>
          <WaysRound tool={tool.name} among={among} />
        </>
      ))}
    </fieldset>
  );
}
