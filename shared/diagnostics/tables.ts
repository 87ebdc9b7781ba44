export const DIAGNOSTICS = `
  CREATE TABLE diagnostics (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    stored_at INTEGER NOT NULL,
    time TEXT NOT NULL, -- ISO 8601 in UTC, as its sender gave it
    severity TEXT NOT NULL,
    source TEXT NOT NULL,
    code TEXT NOT NULL,
    message TEXT NOT NULL,
    path TEXT,
    line INTEGER,
    job_id TEXT
  );
`;
