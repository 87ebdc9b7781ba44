import { html, raw } from "hono/html";
import type { Child } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getIdentity } from "../../tools/browse.ts";
import { logo, stylesheet } from "../styles/stylesheet.ts";
import { BareForm } from "./bare-form.tsx";
import { Button } from "./components.tsx";
import { ProblemNotice } from "./form-problem.tsx";
import { returnedForms } from "./form-state.ts";
import { run } from "./session.ts";

const FOR_EVERYONE = {
  "/console": "Projects",
  "/console/connect": "Connect",
  "/console/devices": "Devices",
  "/console/providers": "Git",
  "/console/ai": "AI",
  "/console/runners": "Runners",
  "/console/usage": "Usage",
};

/** An administrator has the app's own page under this name. */
const FOR_MEMBERS = { "/console/slack": "Slack" };

const FOR_ADMINISTRATORS = {
  "/console/admin/accounts": "Accounts",
  "/console/admin/policy": "Tool policy",
  "/console/admin/ai": "AI policy",
  "/console/admin/organization": "Organization",
  "/console/admin/hooks": "Hooks",
  "/console/admin/slack": "Slack",
  "/console/admin/audit": "Audit log",
};

export const isAdminRole = (organizationRole: string) => ["owner", "admin"].includes(organizationRole);

function respond(c: EdgeContext, title: string, body: Child, status?: ContentfulStatusCode) {
  const document = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · Bondpad`}</title>
        <link rel="stylesheet" href={stylesheet.url} />
        <link rel="icon" type={logo.type} href={logo.url} />
      </head>
      {body}
    </html>
  );
  return c.html(html`<!doctype html>${document}`, status ?? returnedForms.get(c)?.problem?.status ?? 200);
}

const Logo = () => <img src={logo.url} alt="" width="26" height="26" />;

/** A page's content, under the problem of a form that came back, unless one of its fields shows that. */
async function withProblem(c: EdgeContext, content: Child) {
  const problem = returnedForms.get(c)?.problem;
  if (!problem) return content;
  // Only rendering the content tells whether a field shows it.
  const rendered = raw(await html`${<>{content}</>}`);
  return [!problem.placed && <ProblemNotice {...problem} />, rendered];
}

/** A centred card under `title`, with no navigation. Needs no session. */
export async function plainPage(
  c: EdgeContext,
  title: string,
  content: Child,
  status?: ContentfulStatusCode,
) {
  const body = (
    <body class="plain">
      <header class="brand">
        <Logo />
        Bondpad
      </header>
      <main class="card">
        <h1>{title}</h1>
        {await withProblem(c, content)}
      </main>
    </body>
  );
  return respond(c, title, body, status);
}

/**
 * Answers a form by sending the browser to another site. A redirect would be held to the page's `form-action`
 * policy, and so would that site's own redirects, such as one to a company's sign-in.
 */
export function continueTo(c: EdgeContext, url: string, title: string, site: string) {
  c.header("refresh", `0; url=${url}`);
  const link = <a href={url}>Continue to {site}</a>;
  return plainPage(c, title, <p>{link}</p>);
}

interface PageOptions {
  /** The page's heading, and its name in the browser. */
  title: string;
  /** The path of the navigation's current item. */
  section: string;
  status?: ContentfulStatusCode;
  /** Stands in for the title as the heading, and holds an `h1`. */
  heading?: Child;
  /** Navigation under the heading. */
  tabs?: Child;
}

/** A page for the signed-in person. */
export async function page(
  c: EdgeContext,
  { title, section, status, heading, tabs }: PageOptions,
  content: Child,
) {
  const { user, organization } = await run(c, getIdentity);
  const links = (items: Record<string, string>) =>
    Object.entries(items).map(([path, label]) => (
      <a href={path} aria-current={path === section ? "page" : undefined}>
        {label}
      </a>
    ));
  const body = (
    <body class="shell">
      <a class="skip" href="#content">
        Skip to content
      </a>
      <header class="sidebar">
        <a class="brand" href="/console">
          <Logo />
          Bondpad
        </a>
        <nav aria-label="Console">
          {links(FOR_EVERYONE)}
          {isAdminRole(organization.role) ? (
            <>
              <p>Administration</p>
              {links(FOR_ADMINISTRATORS)}
            </>
          ) : (
            links(FOR_MEMBERS)
          )}
        </nav>
        <div class="person">
          <p>
            <strong>{user.name}</strong>
            <span class="muted">{organization.name}</span>
          </p>
          <BareForm c={c} action="/console/sign-out">
            <Button variant="plain">Sign out</Button>
          </BareForm>
        </div>
      </header>
      <main id="content" tabindex={-1}>
        <div class="page-title">{heading ?? <h1>{title}</h1>}</div>
        {tabs}
        {await withProblem(c, content)}
      </main>
    </body>
  );
  return respond(c, title, body, status);
}
