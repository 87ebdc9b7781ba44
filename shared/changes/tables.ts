export const CHANGES = `
  CREATE TABLE changes (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    time INTEGER NOT NULL,
    author TEXT NOT NULL, -- JSON: who, through what and with which tool, as they were named then
    file_count INTEGER NOT NULL,
    is_whole INTEGER NOT NULL, -- 0 if what it replaced was too large to keep
    start INTEGER NOT NULL, -- the running total of what changes take, before and after this one
    end INTEGER NOT NULL
  );

  CREATE TABLE change_files (
    change INTEGER NOT NULL,
    path TEXT NOT NULL,
    before TEXT, -- versions and modes, which are null where there was no file
    before_mode TEXT,
    after TEXT,
    after_mode TEXT,
    renamed_to TEXT,
    blob_id INTEGER, -- what it replaced. What it saved is held by the file, or by the change that replaces that
    PRIMARY KEY (change, path)
  ) WITHOUT ROWID;
  CREATE INDEX change_renames ON change_files (path, change) WHERE renamed_to IS NOT NULL;
  CREATE TRIGGER change_file_added AFTER INSERT ON change_files WHEN new.blob_id IS NOT NULL BEGIN
    UPDATE blobs SET pins = pins + 1 WHERE id = new.blob_id;
  END;
  CREATE TRIGGER change_file_released AFTER UPDATE OF blob_id ON change_files WHEN new.blob_id IS NULL BEGIN
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
  END;
  CREATE TRIGGER change_file_removed AFTER DELETE ON change_files WHEN old.blob_id IS NOT NULL BEGIN
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
  END;

  -- The newest change that is gone. Files that are older than the log count as one.
  CREATE TABLE changes_dropped (number INTEGER NOT NULL, time INTEGER);
  INSERT INTO changes_dropped SELECT 0, max(updated_at) FROM files;
`;
