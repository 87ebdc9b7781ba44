export const GUARD = `
  -- The NDA record. "changes" counts every flip and reset, so that on-and-off-again shows.
  CREATE TABLE guard (
    generation INTEGER NOT NULL,
    protected INTEGER NOT NULL,
    changes INTEGER NOT NULL,
    deleted INTEGER NOT NULL
  );
  INSERT INTO guard VALUES (1, 0, 0, 0);
`;

export const AUDIT_OUTBOX = `
  CREATE TABLE audit_outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL);
`;

export const RECEIPTS = `
  CREATE TABLE receipts (
    key TEXT PRIMARY KEY,
    arguments_hash TEXT NOT NULL,
    result TEXT NOT NULL,
    expires_at INTEGER NOT NULL
  );
  CREATE INDEX receipts_by_expiry ON receipts (expires_at);
`;

export const REVIEW_LOCK = `
  ALTER TABLE guard ADD COLUMN review_required INTEGER NOT NULL DEFAULT 0;
`;

export const PROJECT_LOCK = `
  ALTER TABLE guard ADD COLUMN locked INTEGER NOT NULL DEFAULT 0;
`;
