// The Slack workspaces that an organization has installed, and the Directory's map back from each.
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { MINUTE } from "../base/limits.ts";
import { isoTime } from "../base/text.ts";
import { directoryOf, type Env } from "../call/env.ts";
import { claimName } from "../call/organizations.ts";
import type { Database } from "../storage/database.ts";
import { TablesWithTimers } from "../storage/module.ts";
import { decrypt, encrypt } from "../storage/secrets.ts";
import type { Scheduler } from "../storage/timers.ts";
import { SEALED_BOT_TOKEN } from "./tables.ts";

export const installedTeam = z.object({
  teamId: z.string(),
  name: z.string(),
  installedAt: z.string(),
  linkedUsers: z.int(),
});

export interface Installation {
  teamId: string;
  name: string;
  botToken: string;
}

const keyOf = (teamId: string) => `slack-team:${teamId}`;

export const organizationOfTeam = (env: Env, teamId: string) => directoryOf(env).getRecord(keyOf(teamId));

export const notInstalled = (): CallError =>
  new CallError(
    "NOT_FOUND",
    "This Slack workspace is not installed for the organization. An administrator can install it in the console, under Slack.",
  );

export class Teams extends TablesWithTimers<"releaseSlackTeam"> {
  readonly #env: Env;

  constructor(database: Database, timers: Scheduler<"releaseSlackTeam">, env: Env) {
    super(database, timers);
    this.#env = env;
  }

  list(): z.output<typeof installedTeam>[] {
    return this.database
      .all<{ teamId: string; name: string; installedAt: number; linkedUsers: number }>(
        `SELECT id AS teamId, name, installed_at AS installedAt,
                (SELECT count(*) FROM slack_links WHERE team_id = id) AS linkedUsers
         FROM slack_teams ORDER BY name, id`,
      )
      .map((team) => ({ ...team, installedAt: isoTime(team.installedAt) }));
  }

  find(teamId: string) {
    return this.database.find<{ name: string; installedAt: number; origin: string; stored: string }>(
      "SELECT name, installed_at AS installedAt, origin, bot_token AS stored FROM slack_teams WHERE id = ?",
      teamId,
    );
  }

  get(teamId: string) {
    const team = this.find(teamId);
    if (!team) throw notInstalled();
    return team;
  }

  botToken(teamId: string): string {
    return decrypt(this.#env, SEALED_BOT_TOKEN.place(teamId), this.get(teamId).stored);
  }

  /** Takes the team's entry in the Directory. It is given back if no installation follows. */
  async claim(organizationId: string, teamId: string): Promise<void> {
    this.timers.schedule("releaseSlackTeam", Date.now() + MINUTE, teamId);
    if (await claimName(this.#env, keyOf(teamId), organizationId)) return;
    throw new CallError(
      "OPERATION_CONFLICT",
      "This Slack workspace is installed for another organization. Its administrator must uninstall it first, or the app be removed in Slack.",
    );
  }

  async releaseIfUnused(organizationId: string, teamId: string): Promise<void> {
    if (this.find(teamId)) return;
    const expired = { key: keyOf(teamId), value: "", expiresAt: 0 };
    await directoryOf(this.#env).putRecord(expired, organizationId);
    // It may have been installed again meanwhile.
    if (this.find(teamId)) await this.claim(organizationId, teamId);
  }

  /** Installing again replaces the token, and keeps the links. */
  install({ teamId, name, botToken }: Installation, origin: string): void {
    this.database.run(
      `INSERT INTO slack_teams VALUES (?1, ?2, ?3, ?4, ?5)
       ON CONFLICT DO UPDATE SET name = ?2, bot_token = ?3, installed_at = ?4, origin = ?5`,
      teamId,
      name,
      encrypt(this.#env, SEALED_BOT_TOKEN.place(teamId), botToken),
      Date.now(),
      origin,
    );
  }

  uninstall(teamId: string): void {
    this.database.run(
      "DELETE FROM connections WHERE id IN (SELECT connection_id FROM slack_links WHERE team_id = ?)",
      teamId,
    );
    this.database.run("DELETE FROM slack_teams WHERE id = ?", teamId);
    this.timers.schedule("releaseSlackTeam", Date.now(), teamId);
  }

  projectOf(teamId: string, channelId: string): string | undefined {
    const query = "SELECT project_id AS id FROM slack_channels WHERE team_id = ? AND channel_id = ?";
    return this.database.find<{ id: string }>(query, teamId, channelId)?.id;
  }

  use(teamId: string, channelId: string, projectId: string): void {
    this.database.replace("slack_channels", teamId, channelId, projectId);
  }
}
