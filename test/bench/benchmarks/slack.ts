// How soon Slack has its acknowledgement, while the commands behind it take their time.
import assert from "node:assert/strict";
import { KiB } from "../../../shared/base/limits.ts";
import { signedHeaders, startSlack } from "../../slack/mock.ts";
import { slackUser } from "../../slack/user.ts";
import { Connection, postRequest, timeOn } from "../support/connection.ts";
import { startGateway } from "../support/gateway.ts";
import { compare, milliseconds } from "../support/measure.ts";
import { rtlText } from "../support/rtl.ts";

const FILES = 500;

export default async function slack({ scratch }) {
  using mock = await startSlack();
  await using gateway = await startGateway(scratch, { variables: mock.variables });
  const files = Array.from({ length: FILES }, (_, index) => [`rtl/m${index}.sv`, rtlText(index, 16 * KiB)]);
  const { projectId } = await gateway.newProject([["top.sv", rtlText(FILES, KiB)], ...files]);
  const team = mock.newTeam();
  await gateway.admin("slack/install", { botToken: team.botToken });
  const user = slackUser(mock, gateway, team, mock.newChannel());
  await user.link({ projectId });

  using connection = await Connection.open(gateway.origin);
  const replies = [];
  async function acknowledgement() {
    const inbox = mock.newResponseUrl();
    const body = user.commandBody("search a text that no file holds", inbox.id);
    const request = postRequest(`${gateway.origin}/slack/events`, signedHeaders(body), body);
    const elapsed = await milliseconds(() => connection.send(request));
    // The search ends before the next sample, so that it does not slow the call that this is compared with.
    replies.push(
      elapsed + (await milliseconds(async () => assert.match((await inbox.at(0)).shown, /No matches\./))),
    );
    return elapsed;
  }
  const read = async () =>
    (await timeOn(connection, gateway, "workspace.files.read", { projectId, path: "top.sv" })).elapsed;

  const figures = await compare({ measured: acknowledgement, against: read }, { warmUps: 20, rounds: 101 });
  const reply = replies.toSorted((a, b) => a - b)[replies.length >> 1];
  return [
    {
      name: "Slack's acknowledgement : 1 KiB read",
      unit: "ms",
      atMost: 3,
      note: `The Slack command searches ${FILES} files of 16 KiB, and its reply comes after ${Math.round(reply)} ms.`,
      ...figures,
    },
  ];
}
