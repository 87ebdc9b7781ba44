// What the edge asks of an Organization once Slack's signature is checked.
import { CallError } from "../base/errors.ts";
import { HOUR, SECOND } from "../base/limits.ts";
import type { Credential } from "../call/tokens.ts";
import type { Invitee, SlackUser } from "./links.ts";
import type { SlackModules } from "./post-result.ts";

/** How long a request is remembered: longer than its signature is valid, and longer than Slack retries. */
const REPLAY_MEMORY = HOUR;
const INVITATIONS_A_MINUTE = 10;

export interface SlackRequest extends SlackUser {
  channelId: string;
  /** The same for a request and its retries. */
  fingerprint: string;
}

export interface SlackIdentity {
  /** Absent for a user who is not linked. */
  credential?: Credential;
  /** The channel's project, or else the one that the link is pinned to. */
  projectId?: string;
}

function isRepeat({ records }: SlackModules, fingerprint: string): boolean {
  const key = `slack-request:${fingerprint}`;
  if (records.get(key) !== null) return true;
  records.put({ key, value: "", expiresAt: Date.now() + REPLAY_MEMORY });
  return false;
}

/** Finds the connection of a Slack user. Null for a request that was seen before. */
export function identifyUser(organization: SlackModules, request: SlackRequest): SlackIdentity | null {
  const { slackTeams, slackLinks, policy } = organization;
  slackTeams.get(request.teamId);
  if (isRepeat(organization, request.fingerprint)) return null;
  const link = slackLinks.find(request);
  if (!link) return {};
  return {
    credential: { organizationId: policy.record().id, tokenHash: link.tokenHash, door: "tools" },
    projectId: slackTeams.projectOf(request.teamId, request.channelId) ?? link.pin ?? undefined,
  };
}

/** Gives the ticket of a link to the consent page. */
export function inviteUser({ slackLinks, rates }: SlackModules, person: Invitee) {
  if (rates.allows(`slack ${person.teamId} ${person.userId}`, INVITATIONS_A_MINUTE))
    return slackLinks.invite(person);
  throw new CallError(
    "cloud_rate_limited",
    "You have asked for many links. Open the last one, or wait a minute.",
  );
}

interface Removal {
  teamId: string;
  /** In seconds since 1970. */
  eventTime: number;
  fingerprint: string;
}

/** A late event must not end an installation that was made after it. */
export function removeTeam(organization: SlackModules, removal: Removal) {
  const { teamId, eventTime, fingerprint } = removal;
  const { database, slackTeams } = organization;
  database.transaction(() => {
    const team = slackTeams.find(teamId);
    if (isRepeat(organization, fingerprint) || !team) return;
    if (eventTime >= Math.floor(team.installedAt / SECOND)) slackTeams.uninstall(teamId);
  });
}
