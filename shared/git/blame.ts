import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { formatBytes } from "../base/limits.ts";
import { endsLinesWithCr } from "../base/lines.ts";
import { filter, type Work } from "../base/pacer.ts";
import { ancestors } from "../base/paths.ts";
import { takeFitting } from "../base/response-budget.ts";
import { clip, decode, isBinary } from "../base/text.ts";
import { numberLines, within } from "../diff/lines.ts";
import type { Files } from "../files/files.ts";
import { fileNotFound, requireLineRange } from "../files/refusals.ts";
import { maxFileBytes } from "../files/size-rules.ts";
import { CommitFiles } from "./commit-files.ts";
import { describeCommit } from "./history.ts";
import { LineOrigins, type Origin } from "./line-origins.ts";
import type { Added } from "./merge/compare-trees.ts";
import { ScratchObjects } from "./merge/scratch.ts";
import { asStored, contentOf, savedVersion, versionIn } from "./objects/content.ts";
import { objectId } from "./objects/formats.ts";
import { headOf, type Repository } from "./objects/repository.ts";
import { fileIn, flatten } from "./objects/trees.ts";
import { unstagedChanges } from "./status.ts";

/** The most lines that one call follows. */
const MAX_LINES = 50_000;
const MAX_TEXT_LENGTH = 200;
const NOT_COMMITTED = { commit: null, author: null, time: null, subject: "Not committed yet" };

export const blameRange = z.object({
  startLine: z.int(),
  endLine: z.int(),
  commit: z.string().nullable(),
  author: z.string().nullable(),
  time: z.string().nullable(),
  subject: z.string(),
  /** The file's path in that commit, if it had another. */
  path: z.string().optional(),
});

interface BlameRequest {
  path: string;
  startLine?: number;
  endLine?: number;
  ref?: string;
}

/** Files to follow in place of the saved ones, such as a draft's, and the commit that they stand on. */
interface OtherFiles {
  files: Files;
  head: string | undefined;
}

export function* blame(
  repository: Repository,
  { path, startLine = 1, endLine = Infinity, ref }: BlameRequest,
  other?: OtherFiles,
) {
  const { commit, mode, bytes, isConverted } = textAt(repository, path, ref, other?.files);
  const heads = (other ? [other.head] : [headOf(repository), repository.refs.merging()]).filter(
    (head) => head !== undefined,
  );
  const totalLines = (yield* within(Infinity, numberLines(bytes, new Map())))?.lines.length ?? 0;
  requireLineRange(path, totalLines, startLine, endLine);
  const lastWanted = Math.min(endLine, totalLines);

  // The saved text is no object, and a read stores none.
  const objects = new ScratchObjects(repository.objects);
  const origins = yield* new LineOrigins({
    objects,
    commits: repository.commits,
    heads,
    goneFrom: (head) => deletedSince(repository, head, other?.files),
  }).of(
    { commit, path, mode, id: objects.write("blob", bytes) },
    startLine - 1,
    Math.min(lastWanted, startLine - 1 + MAX_LINES),
  );

  const { taken: ranges } = takeFitting(rangesOf(repository, path, origins, startLine));
  const lastGiven = ranges.at(-1)?.endLine ?? lastWanted;
  const note = doubtAbout(repository, path, ranges, isConverted, heads);
  return {
    ranges,
    totalLines,
    nextLine: lastGiven < lastWanted ? lastGiven + 1 : null,
    ...(note && { note }),
  };
}

/** Why these ranges may not mean what they seem to. */
function doubtAbout(
  repository: Repository,
  path: string,
  ranges: { commit: string | null }[],
  isConverted: boolean,
  heads: string[],
): string {
  const isUncommitted = ranges.some(({ commit }) => commit === null);
  const sentences = [
    isUncommitted && heads.length === 0 && "This branch has no commits, so no line has one.",
    isUncommitted &&
      (isConverted || typeof repository.attributesOf?.(path, ["filter"]).get("filter") === "string") &&
      "Git stores this file in another form than it has here, so unchanged lines may show as not committed. Give ref HEAD for the stored form.",
    ranges.some(({ commit }) => commit !== null && repository.endsAt?.(commit)) &&
      "This clone is shallow, so its oldest commit stands for all that came before. Run git fetch --unshallow.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/** A file's text in a commit, in other files, or as it is saved. */
function textAt(repository: Repository, path: string, ref: string | undefined, other?: Files) {
  const { objects, commits, index } = repository;
  const files = ref === undefined ? undefined : new CommitFiles(repository, ref);
  const entryAt = (place: string) =>
    files ? fileIn(objects, commits.treeOf(files.id), place) : index.find(place);
  const refusal = (cause: string) => new CallError("INVALID_ARGUMENT", `${path} ${cause}`, { path });
  const submodule = ancestors(path).find((folder) => entryAt(folder)?.mode === "submodule");
  if (submodule) throw refusal(`lies in the submodule ${submodule}. Ask in that repository.`);

  const source = files ?? other ?? repository.files;
  const file = source.find(path);
  const version = files
    ? entryAt(path)
    : other
      ? file && versionIn(other, file)
      : asStored(savedVersion(repository, path));
  if (!file || !version) throw fileNotFound(source, path);
  const limit = maxFileBytes(path);
  if (file.byteLength > limit) {
    const message = `${path} is over ${formatBytes(limit)}. Run git blame in a clone.`;
    throw new CallError("FILE_TOO_LARGE", message, { path, byteLength: file.byteLength, limit });
  }
  const bytes = file.mode === "submodule" ? undefined : contentOf(repository, version);
  if (!bytes || isBinary(bytes)) {
    const kind = bytes ? "binary, or UTF-16" : "a submodule";
    throw refusal(`is ${kind}, so it has no lines to follow. git.history with its path lists its commits.`);
  }
  // Git sees one line in such a file, and the other tools many, so no line number would fit both.
  if (endsLinesWithCr(decode(bytes)))
    throw refusal(
      "ends its lines with CR alone, which Git takes for one line. git.history with its path lists its commits.",
    );
  return { commit: files?.id, mode: file.mode, bytes, isConverted: objectId("blob", bytes) !== version.id };
}

/** By the index, since a sparse checkout also lacks files that nobody deleted. */
function* deletedSince(repository: Repository, head: string, other?: Files): Work<Added[]> {
  const { objects, commits, index } = repository;
  const unstaged = other ? [] : yield* unstagedChanges(repository, "");
  const deleted = new Set(unstaged.flatMap(({ path, after }) => (after ? [] : path)));
  const all = yield* flatten(objects, commits.treeOf(head));
  const gone = yield* filter(all, ([path]) => deleted.has(path) || !(other ?? index).find(path));
  return gone.map(([path, entry]) => ({ ...entry, path }));
}

function* rangesOf(repository: Repository, path: string, origins: Origin[], firstLine: number) {
  let start = 0;
  for (const [at, origin] of origins.entries()) {
    const next = origins[at + 1];
    if (next && next.commit === origin.commit && next.path === origin.path) continue;
    yield {
      startLine: firstLine + start,
      endLine: firstLine + at,
      ...(origin.commit === undefined ? NOT_COMMITTED : summaryOf(repository, origin.commit)),
      ...(origin.path !== path && { path: origin.path }),
    };
    start = at + 1;
  }
}

function summaryOf(repository: Repository, commit: string) {
  const { author, time, subject } = describeCommit(repository, commit).summary;
  return { commit, author: clip(author, MAX_TEXT_LENGTH), time, subject: clip(subject, MAX_TEXT_LENGTH) };
}
