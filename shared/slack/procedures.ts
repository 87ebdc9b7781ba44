// What the edge asks of an Organization once Slack's signature is checked.
import { CallError } from "../base/errors.ts";
import { HOUR, SECOND } from "../base/limits.ts";
import type { Credential } from "../call/tokens.ts";
import type { OrganizationModules } from "../objects/organization/modules.ts";
import type { Invitee, SlackUser } from "./links.ts";

/** Longer than a signature holds, and than Slack retries. */
const REPLAY_MEMORY = HOUR;
const INVITATIONS_A_MINUTE = 10;

export interface Visit extends SlackUser {
  channelId: string;
  /** The same for a request and its retries. */
  fingerprint: string;
}

export interface Standing {
  /** Absent for a user who is not linked. */
  credential?: Credential;
  /** The channel's, or else the one that the link is pinned to. */
  projectId?: string;
}

function isRepeat({ records }: OrganizationModules, fingerprint: string): boolean {
  const key = `slack-request:${fingerprint}`;
  if (records.get(key) !== null) return true;
  records.put({ key, value: "", expiresAt: Date.now() + REPLAY_MEMORY });
  return false;
}

/** Null for a request that was seen before. */
export function enter(organization: OrganizationModules, visit: Visit): Standing | null {
  const { slackTeams, slackLinks, policy } = organization;
  slackTeams.get(visit.teamId);
  if (isRepeat(organization, visit.fingerprint)) return null;
  const link = slackLinks.find(visit);
  if (!link) return {};
  return {
    credential: { organizationId: policy.record().id, tokenHash: link.tokenHash, door: "tools" },
    projectId: slackTeams.projectOf(visit.teamId, visit.channelId) ?? link.pin ?? undefined,
  };
}

export function invite({ slackLinks, rates }: OrganizationModules, person: Invitee): string {
  if (rates.allows(`slack ${person.teamId} ${person.userId}`, INVITATIONS_A_MINUTE))
    return slackLinks.invite(person);
  throw new CallError(
    "cloud_rate_limited",
    "You have asked for many links. Open the last one, or wait a minute.",
  );
}

export interface Removal {
  teamId: string;
  /** In seconds. */
  eventTime: number;
  fingerprint: string;
}

/** A late event must not end an installation that was made after it. */
export function takeRemoval(
  organization: OrganizationModules,
  { teamId, eventTime, fingerprint }: Removal,
): void {
  const { database, slackTeams } = organization;
  database.transaction(() => {
    const team = slackTeams.find(teamId);
    if (isRepeat(organization, fingerprint) || !team) return;
    if (eventTime >= Math.floor(team.installedAt / SECOND)) slackTeams.uninstall(teamId);
  });
}
