import { Buffer } from "node:buffer";
import { sha256 } from "../base/hash.ts";
import { canonicalJson } from "../base/json.ts";
import { formatBytes, KiB, MiB } from "../base/limits.ts";
import { takeFitting } from "../base/response-budget.ts";
import type { FileEntry } from "../files/files.ts";
import type { Settings } from "../files/settings.ts";
import { MAX_TEXT_BYTES } from "../files/size-rules.ts";
import { CommitFiles } from "../git/commit-files.ts";
import type { Repository } from "../git/objects/repository.ts";
import type { Sources } from "../sources/design-files.ts";
import type { JobModules } from "./feature.ts";
import { jobKind } from "./kinds/index.ts";
import type { Design, Skip } from "./protocol/plan.ts";
import { pairOf } from "./protocol/presence.ts";
import { skipping, someOf, withinLimit } from "./protocol/skipped.ts";
import type { JobTerms } from "./protocol/terms.ts";
import { skippedPointers } from "./selection/lfs-pointers.ts";
import { type SelectionRequest, selectSources } from "./selection/select.ts";
import { skippedUnsent } from "./selection/unsent.ts";

/** A plan must fit in the estimate's one stored row. */
const MAX_PLAN_BYTES = 768 * KiB;
const MAX_SPARE_NAME_BYTES = 128 * KiB;
const MAX_NOTES = 100;

export type JobWorkspace = JobModules & Sources & { settings: Settings; git: Repository };

export const rtlVersionOf = ({ settings }: JobWorkspace): string => sha256(canonicalJson(settings.rtl()));

export function* estimateJob(
  workspace: JobWorkspace,
  { ref, ...request }: SelectionRequest & { ref?: string },
  terms: JobTerms,
) {
  const { operation } = request;
  const commit = ref === undefined ? undefined : new CommitFiles(workspace.git, ref);
  if (commit) yield* commit.list();
  const sources = commit
    ? { ...workspace, files: commit, outlines: workspace.outlines.over(commit) }
    : workspace;
  const { design, files, spare, lacks, notes, systemVerilog, refusal } = yield* selectSources(
    sources,
    request,
  );
  const bytes = files.reduce((sum, file) => sum + file.byteLength, 0);
  const room = terms.policy.bundleBytes - bundleBytes(design, files);
  // The price is for what the job surely needs.
  const bundled = [...files, ...fitting(spare, room)];
  const paths = bundled.map(({ path }) => path);
  const given = new Set(paths);
  const unsent = commit
    ? []
    : skippedUnsent(workspace.settings.get().settings, workspace.files, given, lacks);
  const pointers = yield* skippedPointers(sources.files, bundled);
  design.skipped = withinLimit([...unsent, ...pointers, ...design.skipped, ...skippedLarge(spare, given)]);

  const engines = Object.entries(jobKind(operation).engines)
    .filter(([engine]) => terms.runs.includes(pairOf(operation, engine)))
    .toSorted(([, a], [, b]) => (systemVerilog ? Number(!!a.plainVerilog) - Number(!!b.plainVerilog) : 0));
  const reason =
    refusal ??
    whyTooLarge(design, files, terms) ??
    (engines.length === 0 ? whyNoRunner(operation, terms) : undefined);
  const units = terms.free ? 0 : Math.max(Math.ceil(bytes / MiB), 1);
  const offers = reason
    ? []
    : engines.map(([engine, { credits }]) => ({
        offerId: crypto.randomUUID(),
        engine,
        credits: credits * units,
      }));

  const { id, version, text, timeoutSeconds } = terms.policy;
  const manifestVersion = sources.files.manifestVersion();
  const stored = workspace.estimates.add({
    operation,
    // Without an offer nothing can be submitted, and the design may be too large to keep.
    ...(reason
      ? {
          design: {
            ...design,
            sources: [],
            modules: [],
            stubs: "",
            includes: {},
            shadowed: {},
            dataNames: {},
          },
          paths: [],
        }
      : { design, paths }),
    notes: notes.slice(0, MAX_NOTES),
    offers,
    manifestVersion,
    commit: commit?.id,
    rtlVersion: rtlVersionOf(workspace),
    policy: { id, version, timeoutSeconds },
  });
  return {
    ...stored,
    operation,
    top: design.top,
    ...(commit && { commit: commit.id }),
    manifestVersion,
    offers,
    ...(reason && { reason }),
    policy: { id, version, text },
    sources: { files: files.length, bytes },
    skipped: design.skipped,
    creditsLeft: terms.creditsLeft,
    notes: takeFitting(notes, 10, 32 * KiB).taken,
  };
}

const planBytes = (design: Design, files: FileEntry[]) =>
  Buffer.byteLength(JSON.stringify([design, files.map(({ path }) => path)]));

/** A file's size as a runner gets it, in base64. */
const encodedBytes = (file: FileEntry) => 4 * Math.ceil(file.byteLength / 3);

const bundleBytes = (design: Design, files: FileEntry[]) =>
  files.reduce((sum, file) => sum + encodedBytes(file), planBytes(design, files));

/** The spare files that fit in the bundle. One that the job then misses is named in its `skipped`. */
function fitting(spare: FileEntry[], room: number): FileEntry[] {
  let [bytesLeft, namesLeft] = [room, MAX_SPARE_NAME_BYTES];
  return spare.filter((file) => {
    const name = Buffer.byteLength(JSON.stringify(file.path)) + 1;
    if (encodedBytes(file) + name > bytesLeft || name > namesLeft) return false;
    bytesLeft -= encodedBytes(file) + name;
    namesLeft -= name;
    return true;
  });
}

function skippedLarge(spare: FileEntry[], given: Set<string>): Skip[] {
  const left = spare.filter(({ path, byteLength }) => byteLength > MAX_TEXT_BYTES && !given.has(path));
  if (left.length === 0) return [];
  const why =
    "The design computes a file's name, and the job's bundle has no room for this one. If it is read, name it in paths, or ask an administrator to raise jobBundleBytes.";
  return [skipping(`the data in ${someOf(left.map(({ path }) => path))}`, why)];
}

function whyTooLarge(design: Design, files: FileEntry[], { policy }: JobTerms): string | undefined {
  const bytes = bundleBytes(design, files);
  if (bytes > policy.bundleBytes) {
    const [largest] = files
      .filter((file) => file.byteLength > MAX_TEXT_BYTES)
      .toSorted((a, b) => b.byteLength - a.byteLength);
    const share = largest ? `, ${formatBytes(encodedBytes(largest))} of it for ${largest.path}` : "";
    return `The source bundle comes to ${formatBytes(bytes)}${share}, and the job policy allows ${formatBytes(policy.bundleBytes)}. Choose a smaller top, or ask an administrator to raise jobBundleBytes.`;
  }
  return planBytes(design, files) > MAX_PLAN_BYTES
    ? "This design has too many files for one job. Choose a smaller top."
    : undefined;
}

function whyNoRunner(kind: string, { runs, usesOwnRunners }: JobTerms): string {
  if (runs.length > 0)
    return `No connected runner can ${kind}. Run \`bondpad doctor\` on a runner's machine to see what it lacks.`;
  return usesOwnRunners
    ? "This project runs jobs only on its owners' own runners, and none is connected. An owner can start one with `bondpad runner`."
    : "No runner of the organization's pool is connected. An administrator can start one with `bondpad runner`.";
}
