// No stored bytes leaked: once all is quiet, a workspace holds what the model needs and nothing else.
import { textOf } from "../contents.ts";
import { objectId } from "../git.ts";
import { versionsIn } from "../parts/undo.ts";

/** A draft's change of mode has one blob on both sides, and pins it once. */
const DRAFT_BASES = "(SELECT nullif(base_blob_id, blob_id) AS blob_id FROM draft_files)";

// workerd takes at most five terms in one UNION.
const PINS = [
  "files",
  "snapshot_files",
  "job_blobs",
  "git_objects",
  "git_index",
  "change_files",
  "base_files",
  "draft_files",
  "draft_notes",
  DRAFT_BASES,
]
  .map((table) => `SELECT blob_id FROM ${table} WHERE blob_id IS NOT NULL`)
  .reduce((all, next) => `SELECT * FROM (${all}) UNION ALL ${next}`);

const UNDO_PINS = "SELECT count(*) FROM change_files WHERE blob_id = blobs.id";

export const MISCOUNTED_PINS = `blobs LEFT JOIN (SELECT blob_id, count(*) AS found FROM (${PINS}) GROUP BY 1) ON blob_id = id WHERE pins IS NOT found`;

const LEFTOVERS = {
  "blobs whose pins are miscounted": MISCOUNTED_PINS,
  "files of no draft": "draft_files WHERE draft NOT IN (SELECT id FROM drafts)",
  "files kept for no open draft": `base_files
    WHERE NOT EXISTS (SELECT 1 FROM drafts WHERE closed_at IS NULL AND drafts.base <= base_files.base)`,
  "wrong totals of drafts": `drafts WHERE closed_at IS NULL AND changed_bytes !=
    (SELECT total(blobs.byte_length) FROM draft_files JOIN blobs ON blobs.id = blob_id WHERE draft = drafts.id)`,
  "chunks of no blob": "chunks WHERE blob_id NOT IN (SELECT id FROM blobs)",
  "blobs with other bytes than they count":
    "blobs WHERE iif(is_hollow, 0, byte_length) != (SELECT coalesce(sum(length(bytes)), 0) FROM chunks WHERE blob_id = id)",
  "hollow blobs that are in use, or in no pack": `blobs WHERE is_hollow
    AND (pins != (${UNDO_PINS}) OR git_id NOT IN (SELECT id FROM git_objects WHERE pack IS NOT NULL))`,
  "objects that are not packed": "git_objects WHERE blob_id IS NOT NULL",
  "packs of no object": "git_packs WHERE expires_at IS NULL AND id NOT IN (SELECT pack FROM git_objects)",
  "packs with other bytes than they count":
    "git_packs WHERE byte_length != (SELECT total(length(bytes)) FROM git_pack_chunks WHERE pack = id)",
  "objects of no pack": "git_objects WHERE coalesce(pack, 0) NOT IN (SELECT id FROM git_packs)",
  "deltas without a base": "git_objects WHERE base IS NOT NULL AND base NOT IN (SELECT id FROM git_objects)",
  "files of no change": "change_files WHERE change NOT IN (SELECT number FROM changes)",
  "files of ended downloads": "snapshot_files",
  "sources of ended jobs": "job_blobs WHERE kind = 'source'",
  "artifacts of jobs without a result": "job_blobs WHERE job NOT IN (SELECT job FROM job_results)",
  "jobs of an earlier generation": "jobs WHERE forgotten",
  "wrong totals of the files":
    "manifest WHERE (file_count, byte_length) != (SELECT count(*), coalesce(sum(byte_length), 0) FROM files JOIN blobs ON id = blob_id)",
  "wrong totals of the repository": `git WHERE byte_length != (SELECT total(length(bytes)) FROM git_pack_chunks) +
    (SELECT coalesce(sum(byte_length), 0) FROM blobs JOIN
    (SELECT blob_id FROM git_objects UNION ALL SELECT blob_id FROM git_index) ON id = blob_id)`,
};

const ERASED = [
  "blobs",
  "chunks",
  "files",
  "diagnostics",
  "estimates",
  "jobs",
  "receipts",
  "git_objects",
  "git_pack_chunks",
  "changes",
  "change_files",
  "deliveries",
  "drafts",
  "draft_files",
  "base_files",
  "draft_notes",
  "draft_checks",
];

const areSame = (some, others) => new Set(some).symmetricDifference(new Set(others)).size === 0;

/** Only a modelled project has `states`. */
export async function* checkStorage(world, { projectId, states, isGone }) {
  const sql = (query) => world.sql(projectId, query);
  if (isGone && (await sql("SELECT 1 FROM sqlite_master WHERE name = 'guard'")).length === 0)
    return yield `${projectId} has forgotten its deletion, so a late call would start it again.`;
  const leftovers = isGone
    ? ERASED.map((table) => [`${table} after its deletion`, table])
    : Object.entries(LEFTOVERS);
  const [counts] = await sql(
    `SELECT ${leftovers.map(([what, rows]) => `(SELECT count(*) FROM ${rows}) AS "${what}"`).join()}`,
  );
  for (const [what, count] of Object.entries(counts))
    if (count > 0) yield `${projectId} has ${String(count)} ${what}.`;
  if (isGone || !states) return;

  const blobs = (await sql(`SELECT sha256, pins > (${UNDO_PINS}) AS isInUse FROM blobs`)).filter(
    ({ sha256 }) => textOf(sha256),
  );
  const [all, stored] = [blobs, blobs.filter(({ isInUse }) => isInUse)].map((rows) =>
    rows.map(({ sha256 }) => sha256),
  );
  const packed = (await sql("SELECT id FROM git_objects WHERE type = 'blob'")).map(({ id }) => id);
  const holds = ({ files, index, kept, log }) => {
    const staged = Object.values(index).filter((version) => !kept.includes(version));
    const committed = kept.map((version) => objectId("blob", Buffer.from(textOf(version))));
    const inUse = [...Object.values(files), ...staged];
    return (
      areSame(inUse, stored) && areSame([...inUse, ...versionsIn(log)], all) && areSame(committed, packed)
    );
  };
  if (!states.some(holds))
    yield `${projectId} stores ${stored.length} of the clients' texts, keeps ${all.length - stored.length} for undo and has packed ${packed.length}, which is not what the model needs.`;
}
