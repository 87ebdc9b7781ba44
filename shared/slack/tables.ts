import type { SealedColumn } from "../storage/secrets.ts";

export const SLACK = `
  CREATE TABLE slack_teams (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    bot_token TEXT NOT NULL, -- encrypted
    installed_at INTEGER NOT NULL,
    origin TEXT NOT NULL -- where a notification's links point
  ) WITHOUT ROWID;

  CREATE TABLE slack_links (
    team_id TEXT NOT NULL REFERENCES slack_teams,
    user_id TEXT NOT NULL,
    connection_id TEXT NOT NULL UNIQUE REFERENCES connections (id) ON DELETE CASCADE,
    PRIMARY KEY (team_id, user_id)
  ) WITHOUT ROWID;

  CREATE TABLE slack_channels (
    team_id TEXT NOT NULL REFERENCES slack_teams ON DELETE CASCADE,
    channel_id TEXT NOT NULL,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    PRIMARY KEY (team_id, channel_id)
  ) WITHOUT ROWID;

  -- A row outlives its message, so that a later press of Confirm finds that it was posted.
  CREATE TABLE slack_results (
    job_id TEXT PRIMARY KEY,
    request TEXT, -- encrypted; null once it is posted or dropped
    created_at INTEGER NOT NULL
  ) WITHOUT ROWID;
`;

export const SEALED_BOT_TOKEN: SealedColumn = {
  table: "slack_teams",
  column: "bot_token",
  keys: ["id"],
  place: (id) => `slack-team:${id}`,
};

export const SEALED_REQUEST: SealedColumn = {
  table: "slack_results",
  column: "request",
  keys: ["job_id"],
  place: (id) => `slack result ${id}`,
};
