/** Keeps a saved file's row, or its absence, for the drafts that started before it changed. */
const keepForDrafts = (path: string, row: string) => `
  WHEN EXISTS (SELECT 1 FROM drafts WHERE closed_at IS NULL) BEGIN
    INSERT INTO base_files SELECT ${path}, last, ${row} FROM last_base
    WHERE NOT EXISTS (SELECT 1 FROM base_files WHERE path = ${path} AND base = last);
  END;`;

const OLD_ROW = "old.blob_id, old.mode, old.updated_at, old.folded_name";

export const DRAFTS = `
  CREATE TABLE drafts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'open',
    author TEXT NOT NULL, -- JSON: who began it and through what, as they were named then
    title TEXT,
    body TEXT,
    request_url TEXT, -- its pull or merge request
    published_commits TEXT NOT NULL DEFAULT '[]', -- JSON: those that were made to be pushed, oldest first
    base INTEGER NOT NULL, -- the number of its starting point, and what the saved files were then
    base_version TEXT NOT NULL,
    base_file_count INTEGER NOT NULL,
    base_byte_length INTEGER NOT NULL,
    base_branch TEXT NOT NULL,
    base_commit TEXT,
    version TEXT NOT NULL, -- of all its files, like the next two
    file_count INTEGER NOT NULL,
    byte_length INTEGER NOT NULL,
    changed_bytes INTEGER NOT NULL DEFAULT 0, -- what it adds to the quota
    submitted_version TEXT, -- its version when it was last submitted
    tip_base TEXT, -- the base commit that its Git ref was last built on
    merge_commit TEXT,
    has_diff INTEGER NOT NULL DEFAULT 1, -- a closed draft loses its files after a while
    diff_bytes INTEGER NOT NULL DEFAULT 0, -- what they take once it is closed
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    closed_at INTEGER -- when it was merged or discarded
  );
  CREATE UNIQUE INDEX open_drafts ON drafts (name) WHERE closed_at IS NULL;

  -- The files in which a draft differs from its base. A side without a blob has no file.
  CREATE TABLE draft_files (
    draft INTEGER NOT NULL REFERENCES drafts ON DELETE CASCADE,
    path TEXT NOT NULL,
    blob_id INTEGER,
    mode TEXT,
    updated_at INTEGER,
    folded_name TEXT,
    base_blob_id INTEGER,
    base_mode TEXT,
    PRIMARY KEY (draft, path)
  ) WITHOUT ROWID;
  CREATE INDEX draft_files_by_name ON draft_files (draft, folded_name);
  CREATE TRIGGER draft_file_added AFTER INSERT ON draft_files BEGIN
    UPDATE blobs SET pins = pins + 1 WHERE id IN (new.blob_id, new.base_blob_id);
  END;
  CREATE TRIGGER draft_file_removed AFTER DELETE ON draft_files BEGIN
    UPDATE blobs SET pins = pins - 1 WHERE id IN (old.blob_id, old.base_blob_id);
  END;

  -- What an update could not merge. A change to the file takes its row away.
  CREATE TABLE draft_conflicts (
    draft INTEGER NOT NULL REFERENCES drafts ON DELETE CASCADE,
    path TEXT NOT NULL,
    kind TEXT NOT NULL,
    PRIMARY KEY (draft, path)
  ) WITHOUT ROWID;

  -- A base copies nothing. It is the saved files, but for those that have changed since: each of these has its
  -- old row here, under the last base that saw it. A base's file is the first such row from its own number on.
  CREATE TABLE last_base (last INTEGER NOT NULL);
  INSERT INTO last_base VALUES (0);
  CREATE TABLE base_files (
    path TEXT NOT NULL,
    base INTEGER NOT NULL,
    blob_id INTEGER,
    mode TEXT,
    updated_at INTEGER,
    folded_name TEXT,
    PRIMARY KEY (path, base)
  ) WITHOUT ROWID;
  CREATE INDEX base_files_by_name ON base_files (folded_name);
  CREATE TRIGGER base_file_added AFTER INSERT ON base_files BEGIN
    UPDATE blobs SET pins = pins + 1 WHERE id = new.blob_id;
  END;
  CREATE TRIGGER base_file_removed AFTER DELETE ON base_files BEGIN
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
  END;
  CREATE TRIGGER keep_added_file AFTER INSERT ON files ${keepForDrafts("new.path", "NULL, NULL, NULL, NULL")}
  CREATE TRIGGER keep_changed_file BEFORE UPDATE ON files ${keepForDrafts("old.path", OLD_ROW)}
  CREATE TRIGGER keep_removed_file BEFORE DELETE ON files ${keepForDrafts("old.path", OLD_ROW)}
`;

export const DRAFT_HISTORY = `
  ALTER TABLE drafts ADD COLUMN editors TEXT NOT NULL DEFAULT '[]'; -- JSON: who else has changed it, like author

  -- The change that merged a draft, and each undo of a change that is listed here.
  CREATE TABLE draft_merges (
    change TEXT PRIMARY KEY,
    draft INTEGER NOT NULL REFERENCES drafts ON DELETE CASCADE,
    undoes INTEGER NOT NULL -- 1 if it takes the merge out, -1 if it reverses all of such a change, and otherwise 0
  ) WITHOUT ROWID;
  CREATE INDEX draft_merges_by_draft ON draft_merges (draft);
`;
