import type { SealedColumn } from "../../storage/secrets.ts";

export const SUBSCRIPTIONS = `
  CREATE TABLE subscriptions (
    id TEXT PRIMARY KEY,
    organization_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    target TEXT NOT NULL, -- a URL, or slack:TEAM/CHANNEL
    events TEXT NOT NULL, -- space-separated
    secret TEXT NOT NULL, -- encrypted
    created_at INTEGER NOT NULL,
    ended_at INTEGER
  );

  -- The outbox, and afterwards the log. Only a delivery that is pending is due.
  CREATE TABLE deliveries (
    number INTEGER PRIMARY KEY,
    subscription_id TEXT NOT NULL REFERENCES subscriptions ON DELETE CASCADE,
    event_id TEXT NOT NULL,
    event TEXT NOT NULL,
    queued_at INTEGER NOT NULL,
    due INTEGER,
    state TEXT NOT NULL DEFAULT 'pending',
    attempts INTEGER NOT NULL DEFAULT 0,
    streak INTEGER NOT NULL DEFAULT 0, -- its failures since the receiver last took any event
    tried_at INTEGER,
    outcome TEXT
  );
  CREATE INDEX deliveries_by_due ON deliveries (subscription_id, due);
`;

export const SUBSCRIPTION_PAUSES = `
  ALTER TABLE subscriptions ADD COLUMN paused_until INTEGER NOT NULL DEFAULT 0;
`;

export const SEALED_SIGNING_SECRET: SealedColumn = {
  table: "subscriptions",
  column: "secret",
  keys: ["id"],
  place: (id) => `subscription ${id}`,
};
