// Runs a command or a button press and sends the reply, once Slack has its acknowledgement.
import { CallError, toFailure } from "../../../shared/base/errors.ts";
import { parseJson } from "../../../shared/base/json.ts";
import { logFault } from "../../../shared/base/log.ts";
import { type Env, organizationOf } from "../../../shared/call/env.ts";
import { ask } from "../../../shared/call/procedure.ts";
import { type ReplyMode, respond } from "../../../shared/slack/api.ts";
import { LINK_PAGE } from "../../../shared/slack/links.ts";
import { link, markup } from "../../../shared/slack/markup.ts";
import {
  type PagePosition,
  rerun,
  sharedBy,
  type SlackButton,
  type SlackView,
  toMessage,
  withPaging,
} from "../../../shared/slack/message.ts";
import { identifyUser, inviteUser } from "../../../shared/slack/procedures.ts";
import { notInstalled, organizationOfTeam } from "../../../shared/slack/teams.ts";
import { confirm, confirmation } from "./checks.ts";
import type { CommandContext } from "./command.ts";
import { parse, type Parsed } from "./commands.ts";
import { parsePayload, type Sender } from "./payloads.ts";
import { refusalView } from "./refusals.ts";
import { confirmTests, testConfirmation } from "./tests.ts";

export interface Incoming {
  env: Env;
  origin: string;
  requestId: string;
  fingerprint: string;
  sender: Sender;
}

/** "link" is the one command that a user without a linked account can run. */
export type Handler = "link" | ((context: CommandContext) => Promise<Reply>);

interface Reply {
  view: SlackView;
  place?: ReplyMode;
}

/** How many milliseconds a command waits, so that the acknowledgement is written first. */
const HEAD_START = 5;

const NOT_LINKED: SlackView = {
  title: markup`Your Slack account is not linked to Bondpad. Type \`/bondpad link\` first.`,
};

/** A reply is sent once, straight after its last call, so none waits while its project could be protected. */
export async function answer(incoming: Incoming, handler: Handler): Promise<void> {
  const { env, requestId, sender } = incoming;
  // Local workerd has one thread, and would run the whole command before it writes the acknowledgement.
  await new Promise((resolve) => setTimeout(resolve, HEAD_START));
  const reply = await replyTo(incoming, handler).catch((error): Reply => ({
    view: refusalView(toFailure(error, requestId)),
  }));
  if (!reply) return;
  await respond(env, sender.responseUrl, toMessage(reply.view), reply.place).catch((error) =>
    logFault(error, { requestId }),
  );
}

/** Returns undefined when Slack sends a request again, since the first one has been answered. */
async function replyTo(
  { env, origin, requestId, fingerprint, sender }: Incoming,
  handler: Handler,
): Promise<Reply | undefined> {
  const organizationId = await organizationOfTeam(env, sender.teamId);
  if (!organizationId) throw notInstalled();
  const organization = organizationOf(env, organizationId);
  const identity = await ask(organization, identifyUser, { ...sender, fingerprint }, requestId);
  if (!identity) return undefined;
  if (handler === "link") {
    const url = `${origin}${LINK_PAGE}/${await ask(organization, inviteUser, sender, requestId)}`;
    const footer = markup`It works once, within 10 minutes. Whoever opens it links their account to you, so do not pass it on.`;
    return { view: { title: link(url, "Link your Bondpad account"), footer } };
  }
  const { credential, projectId } = identity;
  if (!credential) return { view: NOT_LINKED };
  return handler({
    ...sender,
    projectId,
    caller: { env, credential, route: { profile: "full" }, requestId, origin },
  });
}

async function pageAt(context: CommandContext, parsed: Parsed, trail: PagePosition[]): Promise<SlackView> {
  const view = await parsed.command.run(context, { ...parsed, position: trail.at(-1) });
  return parsed.command.repeatable
    ? withPaging(view, { text: parsed.text, projectId: context.projectId, trail })
    : view;
}

export const commandHandler =
  (parsed: Parsed): Handler =>
  async (context) => ({ view: await pageAt(context, parsed, []) });

export function buttonHandler(action: SlackButton["action"], value: string): Handler {
  const buttonValue = parseJson(value, "The button's value");
  if (action === "confirm") {
    const offer = testConfirmation.safeParse(buttonValue).data;
    if (offer) return async (context) => ({ view: await confirmTests(context, offer), place: "instead" });
    const confirmed = parsePayload(confirmation, buttonValue, "a Confirm button");
    return async (context) => ({ view: await confirm(context, confirmed), place: "instead" });
  }
  const { text, projectId, trail } = parsePayload(rerun, buttonValue, "a button");
  const parsed = parse(text);
  if (typeof parsed === "string" || !parsed.command.repeatable)
    throw new CallError("INVALID_ARGUMENT", "No button runs this command. Type it.");
  return async (context) => {
    // The channel may have another project by now.
    const view = await pageAt({ ...context, projectId }, parsed, trail);
    if (action !== "share") return { view, place: "instead" };
    return { view: sharedBy({ ...view, buttons: [] }, context.userId), place: "shared" };
  };
}
