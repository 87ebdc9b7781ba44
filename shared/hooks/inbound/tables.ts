import type { SealedColumn } from "../../storage/secrets.ts";

export const INBOUND_HOOKS = `
  -- A hook has the ID of its connection, and outlives it so that its owners can see that it ended.
  CREATE TABLE inbound_hooks (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    user_id TEXT NOT NULL REFERENCES accounts,
    name TEXT NOT NULL,
    signature TEXT NOT NULL,
    secret TEXT NOT NULL, -- encrypted
    preset TEXT NOT NULL, -- JSON
    created_at INTEGER NOT NULL
  ) WITHOUT ROWID;

  CREATE TRIGGER hook_deleted AFTER DELETE ON inbound_hooks BEGIN
    DELETE FROM connections WHERE id = old.id;
  END;
  CREATE TRIGGER hook_owner_removed AFTER DELETE ON members BEGIN
    DELETE FROM connections WHERE kind = 'hook' AND user_id = old.user_id AND project_id = old.project_id;
  END;
  CREATE TRIGGER hook_owner_demoted AFTER INSERT ON members WHEN new.role != 'owner' BEGIN
    DELETE FROM connections WHERE kind = 'hook' AND user_id = new.user_id AND project_id = new.project_id;
  END;

  -- Kept as long as the hook, since GitHub's signature holds no time and so never goes stale.
  CREATE TABLE hook_deliveries (
    hook_id TEXT NOT NULL REFERENCES inbound_hooks ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (hook_id, fingerprint)
  ) WITHOUT ROWID;

  CREATE TABLE hook_runs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    hook_id TEXT NOT NULL REFERENCES inbound_hooks ON DELETE CASCADE,
    created_at INTEGER NOT NULL,
    stage TEXT NOT NULL,
    credits INTEGER NOT NULL,
    json TEXT NOT NULL
  );
  CREATE INDEX hook_runs_by_hook ON hook_runs (hook_id, number);
`;

export const SEALED_HOOK_SECRET: SealedColumn = {
  table: "inbound_hooks",
  column: "secret",
  keys: ["id"],
  place: (id) => `inbound hook ${id}`,
};
