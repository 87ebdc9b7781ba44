// A person in a Slack channel, who types commands and presses buttons.
import { randomUUID } from "node:crypto";
import { sessionCookie } from "../edge/oauth/app.ts";
import { filledIn, formsOf } from "../support/forms.ts";
import { readMessage } from "./block-kit.ts";
import { signedHeaders } from "./mock.ts";

export const deliver = (origin, body, headers = signedHeaders(body)) =>
  fetch(`${origin}/slack/events`, { method: "POST", headers, body });

export function slackUser(slack, organization, team, channel) {
  const direct = slack.newChannel("U");

  function commandBody(text, responseUrl) {
    const place = { team_id: team.id, team_domain: "silicon", channel_id: channel.id, channel_name: "rtl" };
    const who = { user_id: direct.id, user_name: "designer" };
    const fields = { command: "/bondpad", text, response_url: responseUrl, trigger_id: randomUUID() };
    return new URLSearchParams({ ...place, ...who, ...fields }).toString();
  }

  /** The reply in the acknowledgement, or else the first at the response URL. */
  async function replyTo(body, inbox) {
    const response = await deliver(organization.origin, body);
    const atOnce = await response.text();
    if (response.status !== 200) throw new Error(`${response.status}: ${atOnce}`);
    return {
      ...(atOnce ? readMessage(JSON.parse(atOnce)) : await inbox.at(0)),
      inbox,
      atOnce: atOnce !== "",
    };
  }

  const type = (text, inbox = slack.newResponseUrl()) => replyTo(commandBody(text, inbox.id), inbox);

  function press(message, action, inbox = slack.newResponseUrl()) {
    const payload = {
      type: "block_actions",
      team: { id: team.id, domain: "silicon" },
      user: { id: direct.id, username: "designer", team_id: team.id },
      channel: { id: channel.id, name: "rtl" },
      container: { type: "message", channel_id: channel.id, is_ephemeral: true },
      trigger_id: randomUUID(),
      response_url: inbox.id,
      actions: [{ ...message.buttons[action], block_id: "b", action_ts: String(Date.now() / 1000) }],
    };
    return replyTo(new URLSearchParams({ payload: JSON.stringify(payload) }).toString(), inbox);
  }

  /** Links through the consent page: as the organization's owner, or as `person`. */
  async function link({ person, ...choices } = {}) {
    const [url] = (await type("link")).links;
    const headers = { cookie: await sessionCookie(organization, person) };
    const [form] = formsOf(await (await fetch(url, { headers })).text());
    const body = filledIn(form, choices);
    const page = await (await fetch(url, { method: "POST", headers, body })).text();
    if (!page.includes("Return to Slack")) throw new Error(page);
  }

  return { id: direct.id, direct, commandBody, type, press, link };
}
