import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { listTeams } from "../../admin/slack.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Card, CodeBlock } from "../ui/components.tsx";
import { page } from "../ui/layout.tsx";
import { run } from "../ui/session.ts";

export async function slackCard(c: EdgeContext) {
  const { teams } = await run(c, listTeams);
  const description =
    teams.length > 0
      ? `Installed in ${teams.map(({ name }) => name).join(", ")}. Type these there. Only you see the replies, until you share one.`
      : "An administrator must first install the app, under Slack. Then type these there.";
  return (
    <Card title="Use Bondpad in Slack" description={description}>
      <CodeBlock>{"/bondpad link\n/bondpad use PROJECT\n/bondpad help"}</CodeBlock>
    </Card>
  );
}

const PATH = "/console/slack";

export const slackPage = consoleHandler().get(PATH, async (c) =>
  page(c, { title: "Slack", section: PATH }, await slackCard(c)),
);
