// Where Slack posts. Nothing is looked up before the acknowledgement, so no command can make it late.
import { CallError } from "../../../shared/base/errors.ts";
import { sha256 } from "../../../shared/base/hash.ts";
import { parseJson } from "../../../shared/base/json.ts";
import { KiB } from "../../../shared/base/limits.ts";
import { decode } from "../../../shared/base/text.ts";
import { organizationOf } from "../../../shared/call/env.ts";
import { ask } from "../../../shared/call/procedure.ts";
import { readBody } from "../../../shared/edge/http/body.ts";
import {
  type EdgeContext,
  edgeHandler,
  methodNotAllowed,
  originOf,
  requestIdOf,
  requireKnownHost,
} from "../../../shared/edge/http/edge.ts";
import { isResponseUrl } from "../../../shared/slack/api.ts";
import { EVENTS_ROUTE } from "../../../shared/slack/manifest.ts";
import { type SlackView, toMessage } from "../../../shared/slack/message.ts";
import { removeTeam } from "../../../shared/slack/procedures.ts";
import { requireSignature } from "../../../shared/slack/signature.ts";
import { organizationOfTeam } from "../../../shared/slack/teams.ts";
import { answer, buttonHandler, commandHandler, type Handler } from "./answer.ts";
import { help, parse } from "./commands.ts";
import { buttonPress, challenge, parsePayload, removal, type Sender, slashCommand } from "./payloads.ts";
import { refusalView } from "./refusals.ts";

/** A button press carries its whole message back, percent-encoded. */
const MAX_BODY = 256 * KiB;

export const slackRoutes = edgeHandler().all(EVENTS_ROUTE, async (c) => {
  if (c.req.method !== "POST") methodNotAllowed("POST");
  requireKnownHost(c);
  const bytes = await readBody(c.req.raw, MAX_BODY);
  const [body, fingerprint] = [decode(bytes), sha256(bytes)];
  const form = Object.fromEntries(new URLSearchParams(body));
  const isJson = c.req.header("content-type")?.startsWith("application/json");
  // Slack does not sign its check of the certificate, so nothing else in such a request is read.
  if (!isJson && form.ssl_check === "1") return c.body(null);
  requireSignature(c.env, c.req.raw.headers, bytes);
  if (isJson) return handleEvent(c, parseJson(body, "The event"), fingerprint);

  if (form.payload === undefined) return handleCommand(c, form, fingerprint);
  const { sender, action, value } = parsePayload(
    buttonPress,
    parseJson(form.payload, "The payload"),
    "a button press",
  );
  return acknowledge(c, sender, fingerprint, buttonHandler(action, value));
});

function handleCommand(c: EdgeContext, form: Record<string, string>, fingerprint: string): Response {
  const reply = (view: SlackView) => c.json({ response_type: "ephemeral", ...toMessage(view) });
  try {
    const parsed = parse(form.text ?? "");
    if (parsed === "help") return reply(help);
    return acknowledge(
      c,
      parsePayload(slashCommand, form, "a command"),
      fingerprint,
      parsed === "link" ? parsed : commandHandler(parsed),
    );
  } catch (error) {
    // Slack shows the person nothing of a reply whose status is not 200.
    if (error instanceof CallError) return reply(refusalView(error.failure));
    throw error;
  }
}

function acknowledge(c: EdgeContext, sender: Sender, fingerprint: string, handler: Handler): Response {
  if (!isResponseUrl(c.env, sender.responseUrl))
    throw new CallError(
      "INVALID_ARGUMENT",
      "This request's response_url is not Slack's, so nothing was run. The operator can check BONDPAD_SLACK_URL.",
    );
  c.executionCtx.waitUntil(
    answer({ env: c.env, origin: originOf(c), requestId: requestIdOf(c), fingerprint, sender }, handler),
  );
  return c.body(null);
}

/** The app's removal is stored before Slack gets its answer, so that Slack sends the event again if storing fails. */
async function handleEvent(c: EdgeContext, sent: unknown, fingerprint: string): Promise<Response> {
  const asked = challenge.safeParse(sent).data;
  if (asked) return c.json({ challenge: asked.challenge });
  const removed = removal.safeParse(sent).data;
  const organizationId = removed && (await organizationOfTeam(c.env, removed.team_id));
  if (removed && organizationId)
    await ask(organizationOf(c.env, organizationId), removeTeam, {
      teamId: removed.team_id,
      eventTime: removed.event_time,
      fingerprint,
    });
  return c.body(null);
}
