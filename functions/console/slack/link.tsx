// The consent page for a Slack user.
import { logFault } from "../../../shared/base/log.ts";
import { counted } from "../../../shared/base/text.ts";
import type { Catalog } from "../../../shared/call/catalog.ts";
import { inProfile } from "../../../shared/call/profiles.ts";
import { type EdgeContext, requestIdOf } from "../../../shared/edge/http/edge.ts";
import { respond } from "../../../shared/slack/api.ts";
import { LINK_PAGE } from "../../../shared/slack/links.ts";
import { code, markup } from "../../../shared/slack/markup.ts";
import { toMessage } from "../../../shared/slack/message.ts";
import { consentChoices } from "../../admin/sessions.ts";
import { declineLink, linkUser, readInvitation } from "../../admin/slack-links.ts";
import { getIdentity } from "../../tools/browse.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Form, Notice } from "../ui/components.tsx";
import { AllowOrDeny, ProjectChoice } from "../ui/consent.tsx";
import { pageHeaders } from "../ui/headers.ts";
import { plainPage } from "../ui/layout.tsx";
import { readForm, run } from "../ui/session.ts";

const CHOICES = [
  { profile: "read", title: "Read only", offers: "Browse, read and search." },
  { profile: "execute", title: "Read and run", offers: "Also start checks, which cost credits." },
] as const;

export const slackLinkPage = (catalog: Catalog) =>
  consoleHandler().on(["GET", "POST"], `${LINK_PAGE}/:ticket`, pageHeaders, async (c) => {
    const form = c.req.method === "POST" ? await readForm(c) : undefined;
    const ticket = c.req.param("ticket");
    const [person, { user, organization }, choices] = await Promise.all([
      run(c, readInvitation, { ticket }),
      run(c, getIdentity),
      run(c, consentChoices),
    ]);
    const toolsOf = (profile: "read" | "execute") =>
      catalog
        .named(choices.tools)
        .filter((tool) => inProfile(tool, profile))
        .map(({ name }) => name);

    if (form?.get("decision") === "allow") {
      const tools = toolsOf(form.get("profile") === "execute" ? "execute" : "read");
      await run(c, linkUser, { ticket, tools, projectId: form.get("projectId") });
      tellInSlack(c, person.responseUrl, user.email);
      return plainPage(
        c,
        "Linked",
        <p>
          Return to Slack, and type <code>/bondpad projects</code>.
        </p>,
      );
    }
    if (form) {
      await run(c, declineLink, { ticket });
      return plainPage(c, "Not linked", <p>Nothing was shared, and the link no longer works.</p>);
    }

    return plainPage(
      c,
      "Connect Slack",
      <Form c={c} action={c.req.path}>
        <p>
          The Slack user <strong>@{person.userName}</strong> (<code>{person.userId}</code>) of the workspace{" "}
          <strong>{person.teamName}</strong> asks to work as <strong>{user.email}</strong> in{" "}
          {organization.name}.
        </p>
        <Notice tone="warning">
          Allow it only if that is you, and you just typed <code>/bondpad link</code>. If someone sent you
          this address, deny it.
        </Notice>
        <ProjectChoice projects={choices.projects} />
        <fieldset class="choices">
          <legend>Access</legend>
          {CHOICES.map(({ profile, title, offers }) => (
            <label>
              <input type="radio" name="profile" value={profile} checked={profile === "read"} />{" "}
              <strong>{title}</strong> {offers}
            </label>
          ))}
        </fieldset>
        {CHOICES.map(({ profile, title }) => (
          <details>
            <summary>
              {title}: {counted(toolsOf(profile).length, "tool")}
            </summary>
            <p class="hint">{toolsOf(profile).join(", ")}</p>
          </details>
        ))}
        <AllowOrDeny client="Slack" />
      </Form>,
    );
  });

function tellInSlack(c: EdgeContext, responseUrl: string, email: string): void {
  const title = markup`:white_check_mark: You are linked as ${code(email)}. Choose this channel's project with \`/bondpad use PROJECT\`.`;
  const sending = respond(c.env, responseUrl, toMessage({ title }));
  c.executionCtx.waitUntil(sending.catch((error) => logFault(error, { requestId: requestIdOf(c) })));
}
