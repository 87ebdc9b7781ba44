import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { MiB } from "../../base/limits.ts";
import { pacer } from "../../base/pacer.ts";
import type { Database } from "../../storage/database.ts";

const CHECKSUM_BYTES = 20;

/** Reads all of a workspace's content, and says what does not match its hash. Calls go on meanwhile. */
export async function findDamage(database: Database): Promise<string[]> {
  const ids = (query: string) => database.column<number>(query);
  const pause = pacer();
  const counts = { blobs: 0, packs: 0 };
  for (const id of ids("SELECT id FROM blobs")) {
    if (!blobIsIntact(database, id)) counts.blobs++;
    await pause();
  }
  for (const id of ids("SELECT id FROM git_packs WHERE expires_at IS NULL")) {
    if (!packIsIntact(database, id)) counts.packs++;
    await pause();
  }
  const lost = ids("SELECT blob_id AS id FROM files WHERE blob_id NOT IN (SELECT id FROM blobs)").length;
  return Object.entries({
    "contents that differ from their SHA-256": counts.blobs,
    "Git packs that differ from their checksum": counts.packs,
    "files without content": lost,
  }).flatMap(([kind, count]) => (count > 0 ? [`${kind}: ${count}`] : []));
}

function blobIsIntact(database: Database, id: number): boolean {
  const blob = database.find<{ sha256: string; length: number }>(
    "SELECT sha256, byte_length AS length FROM blobs WHERE id = ? AND NOT is_hollow",
    id,
  );
  if (!blob) return true;
  const hash = createHash("sha256");
  for (const chunk of chunksOf(database, "chunks WHERE blob_id = ?", id, blob.length)) hash.update(chunk);
  return hash.digest("hex") === blob.sha256;
}

/** A pack ends with the SHA-1 of all that comes before. */
function packIsIntact(database: Database, id: number): boolean {
  const pack = database.find<{ length: number }>(
    "SELECT byte_length AS length FROM git_packs WHERE id = ?",
    id,
  );
  if (!pack) return true;
  const hash = createHash("sha1");
  let end = Buffer.alloc(0);
  for (const chunk of chunksOf(database, "git_pack_chunks WHERE pack = ?", id, pack.length)) {
    const bytes = Buffer.concat([end, chunk]);
    hash.update(bytes.subarray(0, -CHECKSUM_BYTES));
    end = bytes.subarray(-CHECKSUM_BYTES);
  }
  return hash.digest("hex") === end.toString("hex");
}

function* chunksOf(database: Database, source: string, id: number, length: number) {
  const query = `SELECT bytes FROM ${source} AND byte_offset >= ? AND byte_offset < ? ORDER BY byte_offset`;
  for (let start = 0; start < length; start += MiB) {
    for (const { bytes } of database.all<{ bytes: ArrayBuffer }>(query, id, start, start + MiB))
      yield new Uint8Array(bytes);
  }
}
