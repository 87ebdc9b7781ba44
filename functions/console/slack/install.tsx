import { errorStatuses, type Failure, settle } from "../../../shared/base/errors.ts";
import { counted } from "../../../shared/base/text.ts";
import type { Facts } from "../../../shared/call/forms.ts";
import { type EdgeContext, originOf, requestIdOf } from "../../../shared/edge/http/edge.ts";
import { INSTALL_PAGE as PATH } from "../../../shared/slack/manifest.ts";
import {
  beginInstalling,
  getManifest,
  installWithCode,
  installWithToken,
  listTeams,
  slackClient,
  uninstall,
} from "../../admin/slack.ts";
import { Button, Card, CodeBlock, Field, Notice, Time } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { continueTo, page } from "../ui/layout.tsx";
import { backWith, redirectWith, SuccessNotice } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";
import { RemoveButton, Table } from "../ui/table.tsx";

const beginForm = defineForm({
  name: "slack.begin",
  action: beginInstalling,
  done: ({ url }, { c }) => continueTo(c, url, "Adding to Slack", "Slack"),
});

const installForm = defineForm({
  name: "slack.install",
  action: installWithToken,
  secretFields: ["botToken"],
  done: backWith("connected"),
});

const teamFacts = (linkedUsers: number | undefined): Facts =>
  linkedUsers === undefined ? {} : { Workspace: `installed with ${counted(linkedUsers, "linked user")}` };

const uninstallForm = defineForm({
  name: "slack.uninstall",
  action: uninstall,
  current: (about, { organization }) =>
    teamFacts(organization.slackTeams.list().find(({ teamId }) => teamId === about.teamId)?.linkedUsers),
  asks: ({ fields: { name } }) => ({
    title: `Uninstall Slack from ${name}?`,
    consequences:
      "Its bot token, every user's link and each channel's choice of project go with it. After a new installation, everyone must link again.",
    button: "Uninstall",
  }),
  done: backWith("disconnected"),
});

async function showTeams(c: EdgeContext, failure?: Failure) {
  const [{ manifest }, { teams }] = await Promise.all([run(c, getManifest), run(c, listTeams)]);
  return page(
    c,
    { title: "Slack", section: PATH, status: failure && errorStatuses[failure.code] },
    <>
      <p class="muted">
        Installing gives nobody access. Each person links their own account with <code>/bondpad link</code>.
      </p>
      <SuccessNotice c={c} />
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      {!originOf(c).startsWith("https:") && (
        <Notice tone="warning">Slack needs a public HTTPS address, which this is not.</Notice>
      )}
      {!c.env.BONDPAD_SLACK_SIGNING_SECRET && (
        <Notice tone="warning">
          Slack's requests are refused until the operator sets <code>BONDPAD_SLACK_SIGNING_SECRET</code>.
        </Notice>
      )}
      <Table caption="Slack workspaces" headings={["Workspace", ""]} empty="No Slack workspace is installed.">
        {teams.map(({ teamId, name, installedAt, linkedUsers }) => (
          <tr>
            <td>
              <strong>{name}</strong> <code>{teamId}</code>
              <p class="hint">
                Installed <Time value={installedAt} /> · {counted(linkedUsers, "linked user")}
              </p>
            </td>
            <td>
              <uninstallForm.Form c={c} at={PATH} about={{ teamId, name }} shown={teamFacts(linkedUsers)}>
                <RemoveButton verb="Uninstall" of={name} />
              </uninstallForm.Form>
            </td>
          </tr>
        ))}
      </Table>
      <Installing c={c} />
      <Card
        title="Create the app"
        description="Once for this deployment. At api.slack.com/apps, choose Create New App, then From a manifest, and paste this."
      >
        <CodeBlock>{JSON.stringify(manifest, null, 2)}</CodeBlock>
      </Card>
    </>,
  );
}

const Installing = ({ c }: { c: EdgeContext }) => (
  <div class="columns">
    {slackClient(c.env) && (
      <Card title="Install through Slack" description="Slack asks which workspace, and sends you back here.">
        <beginForm.Form c={c} at={PATH}>
          <Button>Add to Slack</Button>
        </beginForm.Form>
      </Card>
    )}
    <Card title="Install with a bot token" description="For an app that you installed in its own workspace.">
      <installForm.Form c={c} at={PATH}>
        <Field
          label="Bot User OAuth Token"
          name="botToken"
          type="password"
          required
          autocomplete="off"
          hint="On the app's OAuth & Permissions page. It starts with xoxb-."
        />
        <Button>Install</Button>
      </installForm.Form>
    </Card>
  </div>
);

export const installPages = pageWithForms(PATH, showTeams, [beginForm, installForm, uninstallForm]).get(
  `${PATH}/callback`,
  async (c) => {
    const { code, state = "" } = queryOf(c, "code", "state");
    if (!code) return redirectWith(c, PATH, "declined");
    const { error } = await settle(requestIdOf(c), () => run(c, installWithCode, { code, state }));
    return error ? showTeams(c, error) : redirectWith(c, PATH, "connected");
  },
);
