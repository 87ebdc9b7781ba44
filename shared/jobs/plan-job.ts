// Works out what a job gets, which engines can run it, and at what price. Nothing is stored.
import { Buffer } from "node:buffer";
import { invalidArgument } from "../base/errors.ts";
import { formatBytes, KiB, MiB } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import type { ChosenSources, WithDrafts } from "../drafts/store/chosen-files.ts";
import type { FileEntry } from "../files/files.ts";
import type { Settings } from "../files/settings.ts";
import { MAX_TEXT_BYTES } from "../files/size-rules.ts";
import type { Sources } from "../sources/design-files.ts";
import { type DumpChoice, isBackwards } from "../waves/dump.ts";
import { selectAgainst, skippedAgainst } from "./against.ts";
import { addChangedLines } from "./changed-lines.ts";
import type { JobModules } from "./feature.ts";
import { JOB_KINDS, jobKind, kindVerb } from "./kinds/index.ts";
import { givenOptions, type JobOptions, optionsIn } from "./kinds/options.ts";
import { AGAINST_FOLDER, type Command, type Design, type JobDiagnostic, type Skip } from "./protocol/plan.ts";
import { pairOf } from "./protocol/presence.ts";
import { skipping, someOf, withinLimit } from "./protocol/skipped.ts";
import type { JobTerms } from "./protocol/terms.ts";
import { selectAllFiles } from "./selection/all-files.ts";
import { skippedPointers } from "./selection/lfs-pointers.ts";
import { type SelectionRequest, selectSources } from "./selection/select.ts";
import { skippedSubmodules } from "./selection/submodules.ts";
import { skippedUnsent } from "./selection/unsent.ts";

/** A plan must fit in one stored row. */
const MAX_PLAN_BYTES = 768 * KiB;
const MAX_SPARE_NAME_BYTES = 128 * KiB;
const MAX_NOTES = 100;
const NO_VERILATOR =
  "Only Verilator measures coverage, and no connected runner has it. Run `bondpad doctor --install` on a runner's machine, or leave coverage out.";

export type JobWorkspace = JobModules & Sources & WithDrafts & { settings: Settings };

export interface JobRequest extends SelectionRequest, JobOptions {
  dump?: boolean | DumpChoice;
  /** For the kind `command`, whose `top` is its target's name. */
  command?: Command;
}

export interface PlannedJob {
  operation: string;
  design: Design;
  /** All that the runner gets. */
  files: FileEntry[];
  /** The part of that which the job surely needs, and which sets its price. */
  needed: { files: number; bytes: number };
  notes: JobDiagnostic[];
  /** The best first. There are none if there is a `reason`. */
  offers: { engine: string; credits: number }[];
  reason?: string;
}

export function* planJob(
  workspace: JobWorkspace,
  sources: ChosenSources,
  request: JobRequest,
  terms: JobTerms,
): Work<PlannedJob> {
  const { operation, dump } = request;
  if (typeof dump === "object") checkDump(dump, request);
  checkOptions(request);
  const inputs = yield* chooseInputs(workspace, sources, request, terms.policy.bundleBytes);
  const { design, files, bundled, notes, systemVerilog, refusal } = inputs;

  const connected = Object.entries(jobKind(operation).engines).filter(([engine]) =>
    terms.runs.includes(pairOf(operation, engine)),
  );
  const engines = connected
    .filter(([, { lacks = [] }]) => !lacks.some((option) => request[option]))
    .toSorted(([, a], [, b]) => (systemVerilog ? Number(!!a.plainVerilog) - Number(!!b.plainVerilog) : 0));
  const reason =
    refusal ??
    whyTooLarge(design, files, terms) ??
    (connected.length === 0 ? whyNoRunner(operation, terms) : undefined) ??
    (engines.length === 0 ? NO_VERILATOR : undefined);
  const bytes = files.reduce((sum, file) => sum + file.byteLength, 0);
  const units = terms.free ? 0 : Math.max(Math.ceil(bytes / MiB), 1);
  return {
    operation,
    design,
    files: bundled,
    needed: { files: files.length, bytes },
    notes: notes.slice(0, MAX_NOTES),
    offers: reason ? [] : engines.map(([engine, { credits }]) => ({ engine, credits: credits * units })),
    reason,
  };
}

/** What a job uses of a project, whichever runner takes it. `bundled` adds the spare files that fit. */
export function* chooseInputs(
  workspace: JobWorkspace,
  sources: ChosenSources,
  request: JobRequest,
  bundleLimit: number,
) {
  const { command, dump } = request;
  const { design, lacks, notes, systemVerilog, ...own } = yield* command
    ? selectAllFiles(sources, request.top ?? "", command)
    : selectSources(sources, request);
  const other = yield* selectAgainst(workspace, sources, { ...request, top: design.top });
  const [files, spare] = [
    [...own.files, ...other.files],
    [...own.spare, ...other.spare],
  ];
  const options = optionsIn({ ...request, against: undefined });
  if (givenOptions(options).length > 0) design.options = options;
  if (other.against) design.against = other.against;
  if (request.coverage)
    yield* addChangedLines(workspace, sources, { design, files, against: request.against });
  if (dump === false) design.dump = false;
  if (typeof dump === "object") design.dumpChoice = dump;
  const bundled = [...files, ...fitting(spare, bundleLimit - bundleBytes(design, files), !command)];
  const given = new Set(bundled.map(({ path }) => path));
  const ownFiles = bundled.filter(({ path }) => !path.startsWith(AGAINST_FOLDER));
  const skipped = [
    ...(sources.commit ? [] : skippedUnsent(workspace.settings.get().settings, sources.files, given, lacks)),
    ...(yield* skippedPointers(sources.files, ownFiles)),
    ...(!command && (lacks.source || lacks.names.length > 0) ? skippedSubmodules(sources.files) : []),
    ...design.skipped,
    ...(command ? skippedSpare(spare, given) : skippedLarge(spare, given)),
  ];
  design.skipped = withinLimit([...skipped, ...skippedAgainst(other, skipped)]);
  return { design, files, bundled, notes, systemVerilog, refusal: own.refusal ?? other.refusal };
}

function checkOptions(request: JobRequest): void {
  if (jobKind(request.operation).comparesLines && request.against !== undefined && !request.coverage)
    throw invalidArgument(
      "against",
      "A simulation takes against only with coverage. Set that, or leave against out.",
    );
  const unfit = givenOptions(request).find((name) => !jobKind(request.operation).options?.includes(name));
  if (!unfit) return;
  const kinds = JOB_KINDS.filter(({ options }) => options?.includes(unfit)).map(({ name }) => name);
  throw invalidArgument(
    unfit,
    `${request.operation} takes no ${unfit}. Leave it out, or set operation to ${kinds.join(" or ")}.`,
  );
}

function checkDump(dump: DumpChoice, { operation, command }: JobRequest): void {
  const { sources } = jobKind(operation);
  if (sources === "all" || !sources.simulates) {
    const remedy = command
      ? "A command runs its own simulator, so choose what to record there."
      : "Set operation to simulate, or leave dump out.";
    throw invalidArgument("dump", `Only a simulation takes scopes and times in dump. ${remedy}`);
  }
  if (isBackwards(dump)) throw invalidArgument("dump", "dump.to lies before dump.from. Swap them.");
}

const planBytes = (design: Design, files: FileEntry[]) =>
  Buffer.byteLength(JSON.stringify([design, files.map(({ path }) => path)]));

/** A file's size as a runner gets it, in base64. */
const encodedBytes = (file: FileEntry) => 4 * Math.ceil(file.byteLength / 3);

const bundleBytes = (design: Design, files: FileEntry[]) =>
  files.reduce((sum, file) => sum + encodedBytes(file), planBytes(design, files));

/** The spare files that fit in the bundle. One that the job then misses is named in its `skipped`. */
function fitting(spare: FileEntry[], room: number, limitsNames: boolean): FileEntry[] {
  let [bytesLeft, namesLeft] = [room, limitsNames ? MAX_SPARE_NAME_BYTES : Infinity];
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

function skippedSpare(spare: FileEntry[], given: Set<string>): Skip[] {
  const left = spare.map(({ path }) => path).filter((path) => !given.has(path));
  const why =
    "The job's bundle has no room for these documents, pictures or waveforms. If the command reads them, ask an administrator to raise jobBundleBytes.";
  return left.length > 0 ? [skipping(someOf(left), why)] : [];
}

function whyTooLarge(design: Design, files: FileEntry[], { policy }: JobTerms): string | undefined {
  const bytes = bundleBytes(design, files);
  if (bytes > policy.bundleBytes) {
    const [largest] = files
      .filter((file) => file.byteLength > MAX_TEXT_BYTES)
      .toSorted((a, b) => b.byteLength - a.byteLength);
    const share = largest ? `, ${formatBytes(encodedBytes(largest))} of it for ${largest.path}` : "";
    return `The source bundle comes to ${formatBytes(bytes)}${share}, and the job policy allows ${formatBytes(policy.bundleBytes)}. ${design.command ? "Leave out what the command does not need with the target's exclude" : "Choose a smaller top"}, or ask an administrator to raise jobBundleBytes.`;
  }
  return planBytes(design, design.command ? [] : files) > MAX_PLAN_BYTES
    ? "This design has too many files for one job. Choose a smaller top."
    : undefined;
}

export function whyNoRunner(kind: string, { runs, usesOwnRunners }: JobTerms): string {
  if (runs.length > 0)
    return `No connected runner can ${kind === "command" ? "run commands" : kindVerb(kind)}. Run \`bondpad doctor\` on a runner's machine to see what it lacks.`;
  return usesOwnRunners
    ? "This project runs jobs only on its owners' own runners, and none is connected. An owner can start one with `bondpad runner`."
    : "No runner of the organization's pool is connected. An administrator can start one with `bondpad runner`.";
}
