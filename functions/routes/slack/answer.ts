// The work behind a command or a button, which begins once Slack has its acknowledgement.
import { CallError, toFailure } from "../../../shared/base/errors.ts";
import { parseJson } from "../../../shared/base/json.ts";
import { logFault } from "../../../shared/base/log.ts";
import { type Env, organizationOf } from "../../../shared/call/env.ts";
import { ask } from "../../../shared/call/procedure.ts";
import { type ReplyMode, respond } from "../../../shared/slack/api.ts";
import { LINK_PAGE } from "../../../shared/slack/links.ts";
import { link, markup } from "../../../shared/slack/markup.ts";
import {
  type SlackButton,
  type PagePosition,
  rerun,
  sharedBy,
  toMessage,
  type SlackView,
  withPaging,
} from "../../../shared/slack/message.ts";
import { identifyUser, inviteUser } from "../../../shared/slack/procedures.ts";
import { notInstalled, organizationOfTeam } from "../../../shared/slack/teams.ts";
import { confirm, confirmation } from "./checks.ts";
import type { Session } from "./command.ts";
import { parse, type Parsed } from "./commands.ts";
import { type Asker, read } from "./payloads.ts";
import { refusalView } from "./refusals.ts";

export interface Arrival {
  env: Env;
  origin: string;
  requestId: string;
  fingerprint: string;
  asker: Asker;
}

export type Work = "link" | ((session: Session) => Promise<Reply>);

interface Reply {
  view: SlackView;
  place?: ReplyMode;
}

/** In milliseconds. */
const HEAD_START = 5;

const NOT_LINKED: SlackView = {
  title: markup`Your Slack account is not linked to Bondpad. Type \`/bondpad link\` first.`,
};

/** A reply is sent once, straight after its last call, so none waits while its project could be protected. */
export async function answer(arrival: Arrival, work: Work): Promise<void> {
  const { env, requestId, asker } = arrival;
  // Local workerd has one thread, and would run the whole command before it writes the acknowledgement.
  await new Promise((resolve) => setTimeout(resolve, HEAD_START));
  const reply = await replyTo(arrival, work).catch((error): Reply => ({
    view: refusalView(toFailure(error, requestId)),
  }));
  if (!reply) return;
  await respond(env, asker.responseUrl, toMessage(reply.view), reply.place).catch((error) =>
    logFault(error, { requestId }),
  );
}

/** Undefined for a repeat, whose first request has the reply. */
async function replyTo(
  { env, origin, requestId, fingerprint, asker }: Arrival,
  work: Work,
): Promise<Reply | undefined> {
  const organizationId = await organizationOfTeam(env, asker.teamId);
  if (!organizationId) throw notInstalled();
  const organization = organizationOf(env, organizationId);
  const identity = await ask(organization, identifyUser, { ...asker, fingerprint }, requestId);
  if (!identity) return undefined;
  if (work === "link") {
    const url = `${origin}${LINK_PAGE}/${await ask(organization, inviteUser, asker, requestId)}`;
    const footer = markup`It works once, within 10 minutes. Whoever opens it links their account to you, so do not pass it on.`;
    return { view: { title: link(url, "Link your Bondpad account"), footer } };
  }
  const { credential, projectId } = identity;
  if (!credential) return { view: NOT_LINKED };
  return work({
    ...asker,
    projectId,
    caller: { env, credential, route: { profile: "full" }, requestId, origin },
  });
}

async function pageAt(session: Session, parsed: Parsed, trail: PagePosition[]): Promise<SlackView> {
  const view = await parsed.command.run(session, { ...parsed, position: trail.at(-1) });
  return parsed.command.shows
    ? withPaging(view, { text: parsed.text, projectId: session.projectId, trail })
    : view;
}

export const commandWork =
  (parsed: Parsed): Work =>
  async (session) => ({ view: await pageAt(session, parsed, []) });

export function buttonWork(action: SlackButton["action"], value: string): Work {
  const held = parseJson(value, "The button's value");
  if (action === "confirm") {
    const confirmed = read(confirmation, held, "a Confirm button");
    return async (session) => ({ view: await confirm(session, confirmed), place: "instead" });
  }
  const { text, projectId, trail } = read(rerun, held, "a button");
  const parsed = parse(text);
  if (typeof parsed === "string" || !parsed.command.shows)
    throw new CallError("INVALID_ARGUMENT", "No button runs this command. Type it.");
  return async (session) => {
    // The channel may have another project by now.
    const view = await pageAt({ ...session, projectId }, parsed, trail);
    if (action !== "share") return { view, place: "instead" };
    return { view: sharedBy({ ...view, buttons: [] }, session.userId), place: "shared" };
  };
}
