// The consent page for a Slack user.
import { logFault } from "../../../shared/base/log.ts";
import { counted } from "../../../shared/base/text.ts";
import { inProfile } from "../../../shared/call/profiles.ts";
import { type EdgeContext, requestIdOf } from "../../../shared/edge/http/edge.ts";
import { respond } from "../../../shared/slack/api.ts";
import { LINK_PAGE } from "../../../shared/slack/links.ts";
import { code, markup } from "../../../shared/slack/markup.ts";
import { toMessage } from "../../../shared/slack/message.ts";
import { consentChoices } from "../../admin/sessions.ts";
import { declineLink, linkUser, readInvitation } from "../../admin/slack-links.ts";
import { getIdentity } from "../../tools/browse.ts";
import { allTools } from "../../tools/index.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Notice } from "../ui/components.tsx";
import { AllowOrDeny, ProjectChoice } from "../ui/consent.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { pageWithForms } from "../ui/form-page.tsx";
import { pageHeaders } from "../ui/headers.ts";
import { plainPage } from "../ui/layout.tsx";
import { run } from "../ui/session.ts";

const CHOICES = [
  { profile: "read", title: "Read only", offers: "Browse, read and search." },
  { profile: "execute", title: "Read and run", offers: "Also start checks, which cost credits." },
] as const;

const toolsIn = (allowed: string[], profile: "read" | "execute") =>
  allTools.filter((tool) => allowed.includes(tool.name) && inProfile(tool, profile)).map(({ name }) => name);

const allow = defineForm({
  name: "slack.link",
  action: linkUser,
  async args({ c, fields: { profile, projectId } }) {
    const tools = toolsIn((await run(c, consentChoices)).tools, profile === "execute" ? "execute" : "read");
    return { ticket: c.req.param("ticket"), tools, projectId };
  },
  async done({ responseUrl }, { c }, isResend) {
    if (!isResend) tellInSlack(c, responseUrl, (await run(c, getIdentity)).user.email);
    return plainPage(
      c,
      "Linked",
      <p>
        Return to Slack, and type <code>/bondpad projects</code>.
      </p>,
    );
  },
});

const deny = defineForm({
  name: "slack.deny",
  action: declineLink,
  undoable: true,
  args: ({ c }) => ({ ticket: c.req.param("ticket") }),
  done: (_, { c }) => plainPage(c, "Not linked", <p>Nothing was shared, and the link no longer works.</p>),
});

async function showInvitation(c: EdgeContext) {
  const [person, { user, organization }, choices] = await Promise.all([
    run(c, readInvitation, { ticket: c.req.param("ticket") }),
    run(c, getIdentity),
    run(c, consentChoices),
  ]);
  const toolsOf = (profile: "read" | "execute") => toolsIn(choices.tools, profile);
  return plainPage(
    c,
    "Connect Slack",
    <allow.Form c={c}>
      <p>
        The Slack user <strong>@{person.userName}</strong> (<code>{person.userId}</code>) of the workspace{" "}
        <strong>{person.teamName}</strong> asks to work as <strong>{user.email}</strong> in{" "}
        {organization.name}.
      </p>
      <Notice tone="warning">
        Allow it only if that is you, and you just typed <code>/bondpad link</code>. If someone sent you this
        address, deny it.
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
      <AllowOrDeny client="Slack" deny={<deny.Button c={c}>Deny</deny.Button>} />
    </allow.Form>,
  );
}

const ROUTE = `${LINK_PAGE}/:ticket`;

export const slackLinkPage = consoleHandler()
  .use(ROUTE, pageHeaders)
  .route("/", pageWithForms(ROUTE, showInvitation, [allow, deny]));

function tellInSlack(c: EdgeContext, responseUrl: string, email: string): void {
  const title = markup`:white_check_mark: You are linked as ${code(email)}. Choose this channel's project with \`/bondpad use PROJECT\`.`;
  const sending = respond(c.env, responseUrl, toMessage({ title }));
  c.executionCtx.waitUntil(sending.catch((error) => logFault(error, { requestId: requestIdOf(c) })));
}
