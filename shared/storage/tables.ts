export const TIMERS = `
  CREATE TABLE timers (
    task TEXT NOT NULL,
    subject TEXT NOT NULL,
    due INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    PRIMARY KEY (task, subject)
  ) WITHOUT ROWID;
`;

export const RECORDS = `
  CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL, expires_at INTEGER) WITHOUT ROWID;
`;

export const BLOBS = `
  CREATE TABLE blobs (
    id INTEGER PRIMARY KEY,
    sha256 TEXT NOT NULL UNIQUE,
    git_id TEXT NOT NULL,
    byte_length INTEGER NOT NULL,
    is_utf8 INTEGER NOT NULL,
    pins INTEGER NOT NULL
  );

  CREATE TABLE chunks (
    blob_id INTEGER NOT NULL,
    byte_offset INTEGER NOT NULL,
    text_offset INTEGER, -- in UTF-16 code units; null if the blob is not UTF-8
    bytes BLOB NOT NULL,
    PRIMARY KEY (blob_id, byte_offset)
  );

  -- A table that refers to blobs pins them by trigger, and the last pin to go frees the blob.
  CREATE TRIGGER free_blob AFTER UPDATE OF pins ON blobs WHEN new.pins = 0 BEGIN
    DELETE FROM chunks WHERE blob_id = new.id;
    DELETE FROM blobs WHERE id = new.id;
  END;
`;
