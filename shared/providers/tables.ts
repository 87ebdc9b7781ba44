import type { SealedColumn } from "../storage/secrets.ts";

export const PROJECT_SOURCES = `
  CREATE TABLE project_sources (
    project_id TEXT PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    provider TEXT NOT NULL,
    remote_url TEXT NOT NULL,
    branch TEXT
  ) WITHOUT ROWID;
`;

export const GIT_PROVIDERS = `
  CREATE TABLE provider_accounts (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES accounts,
    provider TEXT NOT NULL,
    url TEXT NOT NULL,
    client_id TEXT NOT NULL,
    name TEXT NOT NULL,
    redirect_uri TEXT NOT NULL,
    connected_at INTEGER NOT NULL,
    tokens TEXT NOT NULL, -- encrypted
    ended TEXT,
    UNIQUE (user_id, provider)
  );

  ALTER TABLE connections ADD COLUMN delegated INTEGER NOT NULL DEFAULT 0;
  UPDATE connections SET delegated = 1 WHERE kind IN ('api', 'admin') AND created_by != user_id;
`;

export const SEALED_TOKENS: SealedColumn = {
  table: "provider_accounts",
  column: "tokens",
  keys: ["id"],
  place: (id) => `provider account ${id}`,
};
