import { Buffer } from "node:buffer";
import { hash as hashOnce } from "node:crypto";
import { sha256 } from "../base/hash.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import type { Usage } from "../storage/quota.ts";

const FAN_OUT = 64;
const HASH_BYTES = 32;
const ROOT_NODE = -1;
const EMPTY = new Uint8Array(HASH_BYTES);

/** FNV-1a. It only spreads paths over the leaves; SHA-256 covers what is in each. */
export function bucketOf(path: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < path.length; index++)
    hash = Math.imul(hash ^ path.charCodeAt(index), 0x01000193);
  return (hash >>> 0) % (FAN_OUT * FAN_OUT);
}

/**
 * A Merkle tree over the saved files: 4,096 buckets under 64 nodes under a root. A write rehashes one
 * bucket and two nodes at any size. An empty part hashes to zeros, so history leaves no trace in the root.
 */
export class Manifest extends Tables {
  readonly version: () => string;

  constructor(database: Database) {
    super(database);
    this.version = database.remember(() => {
      const { generation, root } = database.one<{ generation: number; root: string }>(
        "SELECT generation, root FROM guard, manifest",
      );
      return sha256(`manifest ${generation} ${root}`);
    });
  }

  usage(): Usage {
    return this.database.one<{ fileCount: number; byteLength: number }>(
      "SELECT file_count AS fileCount, byte_length AS byteLength FROM manifest",
    );
  }

  /** Takes in the files that were just saved or removed at these paths. */
  update(paths: Iterable<string>, usage: Usage): void {
    const buckets = [...new Set(Array.from(paths, bucketOf))];
    const leaves = this.#hashBuckets(buckets);
    const nodes = [...Map.groupBy(buckets, (bucket) => Math.floor(bucket / FAN_OUT))].map(
      ([node, members]) => {
        const children = members.map((bucket) => ({
          index: bucket % FAN_OUT,
          hash: leaves.get(bucket) ?? EMPTY,
        }));
        return { index: node, hash: this.#updateNode(node, children) };
      },
    );
    const root = this.#updateNode(ROOT_NODE, nodes);
    this.database.run(
      "UPDATE manifest SET root = ?, file_count = ?, byte_length = ?",
      root === EMPTY ? "" : Buffer.from(root).toString("hex"),
      usage.fileCount,
      usage.byteLength,
    );
  }

  clear(): void {
    this.database.run(
      "DELETE FROM manifest_nodes; UPDATE manifest SET root = '', file_count = 0, byte_length = 0",
    );
  }

  #hashBuckets(buckets: number[]): Map<number, Uint8Array> {
    // A path holds no control character, so the lines cannot be confused.
    const rows = this.database.all<{ bucket: number; lines: string }>(
      `SELECT bucket, group_concat(sha256 || ' ' || mode || ' ' || path, char(10) ORDER BY path) AS lines
       FROM files JOIN blobs ON blobs.id = blob_id
       WHERE bucket IN (SELECT value FROM json_each(?)) GROUP BY bucket`,
      JSON.stringify(buckets),
    );
    return new Map(rows.map(({ bucket, lines }) => [bucket, digest(lines)]));
  }

  #updateNode(id: number, children: { index: number; hash: Uint8Array }[]): Uint8Array {
    const stored = this.database.find<{ hashes: ArrayBuffer }>(
      "SELECT hashes FROM manifest_nodes WHERE id = ?",
      id,
    );
    const hashes = new Uint8Array(stored?.hashes ?? new ArrayBuffer(FAN_OUT * HASH_BYTES));
    for (const { index, hash } of children) hashes.set(hash, index * HASH_BYTES);
    this.database.replace("manifest_nodes", id, hashes);
    return hashes.some((byte) => byte !== 0) ? digest(hashes) : EMPTY;
  }
}

const digest = (data: string | Uint8Array): Uint8Array => hashOnce("sha256", data, "buffer");
