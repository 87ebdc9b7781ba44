// Slack on loopback: the Web API methods that Bondpad calls, OAuth v2, response URLs, and signed requests.
import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { manifestFor } from "../../shared/slack/manifest.ts";
import { readMessage } from "./block-kit.ts";

const SIGNING_SECRET = "a signing secret that only tests use";
const APP_ID = "A0BONDPAD";
const CLIENT = { id: "1.2", secret: "a-client-secret" };

export const newId = (prefix) => prefix + randomBytes(5).toString("hex").toUpperCase();

export function signedHeaders(body, { secret = SIGNING_SECRET, age = 0 } = {}) {
  const timestamp = String(Math.floor(Date.now() / 1000) - age);
  return {
    "content-type": body.startsWith("{") ? "application/json" : "application/x-www-form-urlencoded",
    "x-slack-request-timestamp": timestamp,
    "x-slack-signature": `v0=${createHmac("sha256", secret).update(`v0:${timestamp}:${body}`).digest("hex")}`,
  };
}

/** The messages that came to one response URL or channel. `answer` may give a status in place of taking one. */
function newInbox() {
  const arrivals = new EventEmitter();
  const messages = [];
  return {
    messages,
    answer: () => undefined,
    take(sent) {
      try {
        messages.push(readMessage(sent));
        arrivals.emit("message");
      } catch (error) {
        arrivals.emit("error", error);
      }
    },
    async at(index) {
      while (messages.length <= index) await once(arrivals, "message");
      return messages[index];
    },
  };
}

export async function startSlack() {
  const [teams, inboxes, codes] = [new Map(), new Map(), new Map()];
  const refused = (error) => ({ ok: false, error });
  const teamOf = ({ authorization }) => teams.get(authorization?.replace("Bearer ", ""));

  const methods = {
    "auth.test": (headers) =>
      teamOf(headers)
        ? { ok: true, team: teamOf(headers).name, team_id: teamOf(headers).id, bot_id: "B1" }
        : refused("invalid_auth"),
    "bots.info"(headers, body) {
      const team = teamOf(headers);
      if (!team) return refused("invalid_auth");
      if (!team.scope.split(",").includes("users:read")) return refused("missing_scope");
      if (new URLSearchParams(body).get("bot") !== "B1") return refused("bot_not_found");
      return { ok: true, bot: { id: "B1", deleted: false, name: "bondpad", app_id: team.appId } };
    },
    "oauth.v2.access"({ authorization }, body) {
      if (authorization !== `Basic ${btoa(`${CLIENT.id}:${CLIENT.secret}`)}`)
        return refused("bad_client_secret");
      const form = new URLSearchParams(body);
      const asked = codes.get(form.get("code"));
      if (!codes.delete(form.get("code"))) return refused("invalid_code");
      if (asked.redirect_uri !== form.get("redirect_uri")) return refused("bad_redirect_uri");
      const { botToken, id, name } = Object.assign(asked.team, { scope: asked.scope });
      return { ok: true, access_token: botToken, token_type: "bot", scope: asked.scope, team: { id, name } };
    },
    "chat.postMessage"(headers, body) {
      const sent = JSON.parse(body);
      if (!teamOf(headers)) return refused("invalid_auth");
      const channel = inboxes.get(sent.channel);
      const error = channel ? channel.answer() : "channel_not_found";
      if (error) return refused(error);
      channel.take(sent);
      return { ok: true, channel: sent.channel, ts: "1.1" };
    },
  };

  function authorize(asked) {
    if (asked.client_id !== CLIENT.id) return [400, "Invalid client_id"];
    const code = randomUUID();
    codes.set(code, { ...asked, team: slack.visitor });
    const back = (answer) =>
      `${asked.redirect_uri}?${new URLSearchParams({ ...answer, state: asked.state })}`;
    return [
      200,
      `<a href="${back({ code })}">Allow</a> <a href="${back({ error: "access_denied" })}">Cancel</a>`,
      "text/html",
    ];
  }

  async function answer(request) {
    const { pathname, searchParams } = new URL(request.url, slack.url);
    const body = await text(request);
    if (pathname === "/oauth/v2/authorize") return authorize(Object.fromEntries(searchParams));
    const method = methods[pathname.replace("/api/", "")];
    const reply = method?.(request.headers, body);
    if (reply) return [reply.error === "ratelimited" ? 429 : 200, JSON.stringify(reply), "application/json"];
    const inbox = inboxes.get(slack.url + pathname);
    if (!inbox || inbox.messages.length >= 5) return [404, "used_url"];
    const status = await inbox.answer();
    if (status) return [status, "refused"];
    const sent = JSON.parse(body);
    // `delete_original` is documented only as a body's sole attribute.
    if (sent.delete_original) inbox.deletedOriginal = Object.keys(sent).length === 1;
    else inbox.take(sent);
    return [200, "ok"];
  }

  const server = createServer((request, response) => {
    void answer(request).then(([status, body, type = "text/plain"]) =>
      response
        .writeHead(status, { "content-type": type, ...(status === 429 && { "retry-after": "30" }) })
        .end(body),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const opened = (id) => inboxes.set(id, { ...newInbox(), id }).get(id);

  const slack = {
    url,
    variables: {
      BONDPAD_SLACK_URL: url,
      BONDPAD_ALLOWED_HOSTS: "127.0.0.1",
      BONDPAD_SLACK_SIGNING_SECRET: SIGNING_SECRET,
      BONDPAD_SLACK_APP_ID: APP_ID,
      BONDPAD_SLACK_CLIENT_ID: CLIENT.id,
      BONDPAD_SLACK_CLIENT_SECRET: CLIENT.secret,
    },
    /** The team that the browser is signed in to. */
    visitor: undefined,
    newTeam({ appId = APP_ID, scope = manifestFor(url).oauth_config.scopes.bot.join(",") } = {}) {
      const team = { id: newId("T"), name: "Silicon Chat", botToken: `xoxb-1-${randomUUID()}`, appId, scope };
      teams.set(team.botToken, team);
      return team;
    },
    /** With the prefix U, a user's direct messages. */
    newChannel: (prefix = "C") => opened(newId(prefix)),
    newResponseUrl: () => opened(`${url}/commands/${randomUUID()}`),
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
  return slack;
}
