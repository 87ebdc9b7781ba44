const NOTE = (path: string) => `
  WHEN (SELECT lease FROM runtime) IS NOT NULL BEGIN
    DELETE FROM runtime_journal WHERE path = ${path};
    INSERT INTO runtime_journal (path) VALUES (${path});
  END`;

export const RUNTIME = `
  CREATE TABLE runtime (
    state TEXT NOT NULL DEFAULT 'none',
    operation_id TEXT,
    reason TEXT,
    holds_jobs INTEGER NOT NULL DEFAULT 0, -- runtime.stop is in force
    active_at INTEGER NOT NULL DEFAULT 0,
    lease TEXT, -- JSON, for as long as a runner keeps the folder
    unsaved TEXT NOT NULL DEFAULT '[]'
  );
  INSERT INTO runtime DEFAULT VALUES;

  -- Kept for good, so that no repeat, however late or by whom, starts or stops anything.
  CREATE TABLE runtime_operations (kind TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (kind, id)) WITHOUT ROWID;

  -- The paths whose saved file the runner's folder may lack.
  CREATE TABLE runtime_journal (position INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL UNIQUE);
  CREATE TRIGGER journal_added AFTER INSERT ON files ${NOTE("new.path")};
  CREATE TRIGGER journal_changed AFTER UPDATE ON files ${NOTE("new.path")};
  CREATE TRIGGER journal_removed AFTER DELETE ON files ${NOTE("old.path")};

  CREATE TABLE terminals (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    connection_id TEXT NOT NULL,
    name TEXT NOT NULL,
    cols INTEGER NOT NULL,
    rows INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'open', -- then exited, while its output can still be read, or closed
    exit_code INTEGER,
    opened_at INTEGER NOT NULL
  );

  CREATE TABLE editors (
    user_id TEXT NOT NULL,
    tab TEXT NOT NULL,
    path TEXT NOT NULL,
    start_line INTEGER,
    end_line INTEGER,
    updated_at INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    PRIMARY KEY (user_id, tab)
  ) WITHOUT ROWID;
`;

export const RUNTIME_LEASES = `
  CREATE TABLE runtime_leases (
    project_id TEXT PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    lease_id TEXT NOT NULL,
    runner_id TEXT NOT NULL
  ) WITHOUT ROWID;
`;
