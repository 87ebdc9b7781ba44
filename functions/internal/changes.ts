// One change with its differences, for the console.
import { Buffer, isUtf8 } from "node:buffer";
import { z } from "zod";
import { anyPath, uuid } from "../../shared/base/fields.ts";
import { KiB, MiB } from "../../shared/base/limits.ts";
import type { Work } from "../../shared/base/pacer.ts";
import { asBuffer, decode, isBinary } from "../../shared/base/text.ts";
import { describeChange, listedChange } from "../../shared/changes/list.ts";
import type { LoggedFile } from "../../shared/changes/log.ts";
import { defineInternalAction } from "../../shared/edge/actions/internal.ts";
import type { FileEntry, FileMode } from "../../shared/files/files.ts";
import { MAX_TEXT_BYTES } from "../../shared/files/size-rules.ts";
import type { Version } from "../../shared/git/objects/repository.ts";
import { filePatch, type PatchBudget } from "../../shared/git/patch-format.ts";
import type { WorkspaceModules } from "../../shared/objects/workspace/modules.ts";

const FILES_PER_PAGE = 50;
/** A page ends early once it has compared or shown this much. */
const MAX_COMPARED_BYTES = 4 * MiB;
const MAX_PAGE_LENGTH = 128 * KiB;
const MAX_PAGE_LINES = 2000;
const MAX_COMPARISONS = 5e7;
/** Limits on one file's patch. Lines are limited too, since a page renders without a pause and each row costs the same. */
const MAX_PATCH_LENGTH = 512 * KiB;
const MAX_PATCH_LINES = 4000;

const difference = z.object({
  path: z.string(),
  state: z.enum(["added", "modified", "deleted", "renamed"]),
  renamedTo: z.string().nullable(),
  patch: z.string(),
  /** Why the patch is missing, ends early or marks too many lines. */
  lacking: z.enum(["binary", "large", "gone", "long", "coarse"]).optional(),
});
export type Difference = z.output<typeof difference>;

export const showChange = defineInternalAction({
  name: "console.change",
  opensWith: "workspace.changes.list",
  input: { changeId: uuid, path: anyPath.optional(), from: z.string().max(2000).optional() },
  output: z.object({ change: listedChange, differences: z.array(difference), next: z.string().nullable() }),
  *run({ changeId, path, from }, { workspace }) {
    const change = workspace.changes.get(changeId);
    const differences: Difference[] = [];
    const totals = { compared: 0, length: 0, lines: 0 };
    let next: string | null = null;
    for (const file of workspace.changes.filesOf(change, path, from)) {
      if (
        differences.length === FILES_PER_PAGE ||
        totals.compared > MAX_COMPARED_BYTES ||
        totals.length > MAX_PAGE_LENGTH ||
        totals.lines > MAX_PAGE_LINES
      ) {
        next = differences.at(-1)?.path ?? null;
        break;
      }
      const { renamedTo, before, after } = file;
      const state = renamedTo ? "renamed" : !before ? "added" : after ? "modified" : "deleted";
      const patch = renamedTo ? { patch: "" } : yield* patchOf(workspace, file, totals);
      differences.push({ path: file.path, state, renamedTo, ...patch });
      totals.length += patch.patch.length;
      totals.lines += patch.patch.split("\n").length;
      yield;
    }
    return { change: describeChange(change, [], false), differences, next };
  },
});

function* patchOf(
  { changes, files, git }: WorkspaceModules,
  { path, ...logged }: LoggedFile,
  totals: { compared: number },
): Work<Pick<Difference, "patch" | "lacking">> {
  const sideOf = (version: string | null, mode: FileMode | null) =>
    version && mode ? changes.stored(path, version, mode) : null;
  const [old, next] = [sideOf(logged.before, logged.beforeMode), sideOf(logged.after, logged.afterMode)];
  if (old === undefined || next === undefined) return { patch: "", lacking: "gone" };
  const compared = logged.before === logged.after ? [] : [old, next].filter((side) => side !== null);
  if (compared.some(({ byteLength }) => byteLength > MAX_TEXT_BYTES)) return { patch: "", lacking: "large" };
  const contents = new Map(compared.map((side) => [side, files.bytes(side)]));
  for (const { byteLength } of compared) totals.compared += byteLength;
  if (contents.values().some(isBinary)) return { patch: "", lacking: "binary" };

  function versionOf(side: FileEntry): Version {
    const bytes = contents.get(side) ?? new Uint8Array();
    // This is only read, so text that is not UTF-8 can be shown as Latin-1.
    const text = isUtf8(bytes) ? bytes : Buffer.from(asBuffer(bytes).toString("latin1"));
    const id = side.mode === "submodule" ? decode(bytes).trim() : side.version;
    return { id, mode: side.mode, size: text.length, bytes: () => text };
  }
  const [before, after] = [old, next].map((side) => (side ? versionOf(side) : undefined));
  const effort: PatchBudget = { left: MAX_COMPARISONS, coarse: [] };
  const patch = yield* filePatch(git, { path, before, after }, effort);
  const lines = patch.slice(0, MAX_PATCH_LENGTH).split("\n", MAX_PATCH_LINES).slice(0, -1);
  const start = lines.map((line) => `${line}\n`).join("");
  if (start !== patch) return { patch: start, lacking: "long" };
  return { patch, ...(effort.coarse.length > 0 && { lacking: "coarse" }) };
}
