export const FILES = `
  CREATE TABLE files (
    path TEXT PRIMARY KEY,
    blob_id INTEGER NOT NULL,
    mode TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    bucket INTEGER NOT NULL, -- its leaf in the manifest's tree
    folded_name TEXT NOT NULL -- finds near paths
  ) WITHOUT ROWID;
  CREATE INDEX files_by_bucket ON files (bucket);
  CREATE INDEX files_by_name ON files (folded_name);
  CREATE TRIGGER file_added AFTER INSERT ON files BEGIN
    UPDATE blobs SET pins = pins + 1 WHERE id = new.blob_id;
  END;
  CREATE TRIGGER file_changed AFTER UPDATE OF blob_id ON files BEGIN
    UPDATE blobs SET pins = pins + 1 WHERE id = new.blob_id;
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
  END;
  CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
  END;

  CREATE TABLE manifest (root TEXT NOT NULL, file_count INTEGER NOT NULL, byte_length INTEGER NOT NULL);
  INSERT INTO manifest VALUES ('', 0, 0);
  CREATE TABLE manifest_nodes (id INTEGER PRIMARY KEY, hashes BLOB NOT NULL);

  CREATE TABLE snapshots (id INTEGER PRIMARY KEY AUTOINCREMENT, expires_at INTEGER NOT NULL);
  CREATE TABLE snapshot_files (
    snapshot_id INTEGER NOT NULL REFERENCES snapshots ON DELETE CASCADE,
    path TEXT NOT NULL,
    blob_id INTEGER NOT NULL,
    mode TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    PRIMARY KEY (snapshot_id, path)
  ) WITHOUT ROWID;
  CREATE TRIGGER snapshot_file_added AFTER INSERT ON snapshot_files BEGIN
    UPDATE blobs SET pins = pins + 1 WHERE id = new.blob_id;
  END;
  CREATE TRIGGER snapshot_file_removed AFTER DELETE ON snapshot_files BEGIN
    UPDATE blobs SET pins = pins - 1 WHERE id = old.blob_id;
  END;

  CREATE TABLE settings (json TEXT NOT NULL);
  INSERT INTO settings VALUES ('{}');
`;
