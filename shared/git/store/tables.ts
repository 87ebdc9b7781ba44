export const GIT = `
  CREATE INDEX blobs_by_git_id ON blobs (git_id);
  ALTER TABLE jobs ADD COLUMN commit_id TEXT;

  -- byte_length is what the repository adds to the quota: its packs, and the blobs that it pins.
  CREATE TABLE git (branch TEXT NOT NULL, merging TEXT, byte_length INTEGER NOT NULL);
  INSERT INTO git VALUES ('main', NULL, 0);

  CREATE TABLE git_refs (name TEXT PRIMARY KEY, id TEXT NOT NULL) WITHOUT ROWID;

  -- A pack stays as it arrived, since unpacked it takes ten to twenty times the room. One that expires is not taken yet.
  CREATE TABLE git_packs (id INTEGER PRIMARY KEY AUTOINCREMENT, byte_length INTEGER NOT NULL, expires_at INTEGER);
  CREATE TABLE git_pack_chunks (
    pack INTEGER NOT NULL REFERENCES git_packs ON DELETE CASCADE,
    byte_offset INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (pack, byte_offset)
  );
  CREATE TRIGGER git_pack_grown AFTER UPDATE OF byte_length ON git_packs BEGIN
    UPDATE git SET byte_length = byte_length + new.byte_length - old.byte_length;
  END;
  CREATE TRIGGER git_pack_removed AFTER DELETE ON git_packs BEGIN
    UPDATE git SET byte_length = byte_length - old.byte_length;
  END;

  -- An object is a blob, or deflated data in a pack: itself, or a delta against its base.
  CREATE TABLE git_objects (
    id TEXT PRIMARY KEY,
    type TEXT NOT NULL,
    size INTEGER NOT NULL,
    blob_id INTEGER,
    pack INTEGER,
    start INTEGER,
    length INTEGER,
    data_size INTEGER, -- inflated
    base TEXT,
    depth INTEGER NOT NULL DEFAULT 0 -- how many deltas lead to it
  ) WITHOUT ROWID;
  CREATE TRIGGER git_object_added AFTER INSERT ON git_objects WHEN new.blob_id IS NOT NULL BEGIN
    UPDATE blobs SET pins = pins + 1 WHERE id = new.blob_id;
    UPDATE git SET byte_length = byte_length + new.size;
  END;
  CREATE TRIGGER git_object_removed AFTER DELETE ON git_objects WHEN old.blob_id IS NOT NULL BEGIN
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
    UPDATE git SET byte_length = byte_length - old.size;
  END;

  -- Each path's entry in the index, beside that in the current commit, so that status reads no tree.
  CREATE TABLE git_index (
    path TEXT PRIMARY KEY,
    id TEXT,
    mode TEXT,
    head_id TEXT,
    head_mode TEXT,
    conflicted INTEGER NOT NULL DEFAULT 0,
    blob_id INTEGER -- staged content that is no object yet, and is freed if it is never committed
  ) WITHOUT ROWID;
  CREATE INDEX git_staged ON git_index (path) WHERE id IS NOT head_id OR mode IS NOT head_mode;
  CREATE INDEX git_conflicted ON git_index (path) WHERE conflicted;
  CREATE TRIGGER git_index_changed AFTER UPDATE OF blob_id ON git_index WHEN new.blob_id IS NOT old.blob_id BEGIN
    UPDATE git SET byte_length = byte_length
      + coalesce((SELECT byte_length FROM blobs WHERE id = new.blob_id), 0)
      - coalesce((SELECT byte_length FROM blobs WHERE id = old.blob_id), 0);
    UPDATE blobs SET pins = pins + 1 WHERE id = new.blob_id;
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
  END;
`;

/** It moves no content. What is stored already counts as new, and the packer works through it. */
export const DELTAS = `
  -- Null until the packer has looked at the object. Then 0, or more for a delta that spans a run of those below.
  ALTER TABLE git_objects ADD COLUMN level INTEGER;
  CREATE INDEX git_new_objects ON git_objects (type) WHERE level IS NULL AND (type = 'commit' OR blob_id IS NOT NULL);
  CREATE INDEX git_objects_by_pack ON git_objects (pack) WHERE pack IS NOT NULL;
  CREATE TRIGGER git_object_packed AFTER UPDATE OF blob_id ON git_objects
  WHEN old.blob_id IS NOT NULL AND new.blob_id IS NULL BEGIN
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
    UPDATE git SET byte_length = byte_length - old.size;
  END;

  ALTER TABLE git_packs ADD COLUMN settled INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX git_new_packs ON git_packs (id) WHERE NOT settled;

  -- The latest object with each number that similar contents share. It finds a base after a rename or a copy.
  CREATE TABLE git_likeness (number INTEGER PRIMARY KEY, id TEXT NOT NULL);

  ALTER TABLE blobs ADD COLUMN is_hollow INTEGER NOT NULL DEFAULT 0; -- it has no chunks, since a pack has its content
  CREATE TRIGGER blob_hollowed AFTER UPDATE OF is_hollow ON blobs WHEN new.is_hollow BEGIN
    DELETE FROM chunks WHERE blob_id = new.id;
  END;

  INSERT INTO timers SELECT 'packHistory', '', 1, 0 WHERE EXISTS (SELECT 1 FROM git_objects);
`;
