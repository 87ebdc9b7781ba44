// The tables of `Timers` and `Receipts`, as an object's first migration creates them.

export const TIMERS = `
  CREATE TABLE timers (
    task TEXT NOT NULL,
    subject TEXT NOT NULL,
    due INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    PRIMARY KEY (task, subject)
  ) WITHOUT ROWID;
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
