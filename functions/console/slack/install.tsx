import { errorStatuses, type Failure, settle } from "../../../shared/base/errors.ts";
import { counted } from "../../../shared/base/text.ts";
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
import { consoleHandler } from "../ui/app.tsx";
import { Button, Card, CodeBlock, Field, Form, Notice, Time } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { continueTo, page } from "../ui/layout.tsx";
import { redirectWith, SuccessNotice } from "../ui/outcome.tsx";
import { readForm, run } from "../ui/session.ts";
import { RemoveCell, Table } from "../ui/table.tsx";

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
            <RemoveCell
              c={c}
              action={`${PATH}/uninstall`}
              verb="Uninstall"
              of={name}
              name="teamId"
              value={teamId}
            />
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
        <Form c={c} action={`${PATH}/begin`}>
          <Button>Add to Slack</Button>
        </Form>
      </Card>
    )}
    <Card title="Install with a bot token" description="For an app that you installed in its own workspace.">
      <Form c={c} action={`${PATH}/install`}>
        <Field
          label="Bot User OAuth Token"
          name="botToken"
          type="password"
          required
          autocomplete="off"
          hint="On the app's OAuth & Permissions page. It starts with xoxb-."
        />
        <Button>Install</Button>
      </Form>
    </Card>
  </div>
);

async function install(c: EdgeContext, handle: () => Promise<unknown>) {
  const { error } = await settle(requestIdOf(c), handle);
  return error ? showTeams(c, error) : redirectWith(c, PATH, "connected");
}

export const installPages = consoleHandler()
  .get(PATH, (c) => showTeams(c))
  .post(`${PATH}/install`, async (c) => {
    const botToken = (await readForm(c)).get("botToken");
    return install(c, () => run(c, installWithToken, { botToken }));
  })
  .post(`${PATH}/begin`, async (c) => {
    await readForm(c);
    const { url } = await run(c, beginInstalling);
    return continueTo(c, url, "Adding to Slack", "Slack");
  })
  .get(`${PATH}/callback`, (c) => {
    const { code, state = "" } = queryOf(c, "code", "state");
    return code
      ? install(c, () => run(c, installWithCode, { code, state }))
      : redirectWith(c, PATH, "declined");
  })
  .post(`${PATH}/uninstall`, async (c) => {
    await run(c, uninstall, { teamId: (await readForm(c)).get("teamId") });
    return redirectWith(c, PATH, "disconnected");
  });
