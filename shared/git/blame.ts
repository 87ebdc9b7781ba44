import { z } from "zod";
import { CallError, invalidArgument } from "../base/errors.ts";
import { filter, type Work } from "../base/pacer.ts";
import { takeFitting } from "../base/response-budget.ts";
import { clip, isBinary } from "../base/text.ts";
import { numberLines, within } from "../diff/lines.ts";
import { readableFile } from "../files/refusals.ts";
import { CommitFiles } from "./commit-files.ts";
import { describeCommit } from "./history.ts";
import { LineOrigins, type Origin } from "./line-origins.ts";
import type { Added } from "./merge/compare-trees.ts";
import { ScratchObjects } from "./merge/scratch.ts";
import { asStored, contentOf, savedVersion } from "./objects/content.ts";
import { headOf, type Repository } from "./objects/repository.ts";
import { fileIn, flatten } from "./objects/trees.ts";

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

export function* blame(
  repository: Repository,
  { path, startLine = 1, endLine = Infinity, ref }: BlameRequest,
) {
  const { commit, mode, bytes } = textAt(repository, path, ref);
  const totalLines = (yield* within(Infinity, numberLines(bytes, new Map())))?.lines.length ?? 0;
  if (startLine > Math.max(totalLines, 1) || endLine < startLine) {
    const message = `${path} has ${totalLines} lines. Give a startLine within them, and an endLine not before it.`;
    throw invalidArgument("startLine", message);
  }
  const lastWanted = Math.min(endLine, totalLines);

  // The saved text is no object, and a read stores none.
  const objects = new ScratchObjects(repository.objects);
  const origins = yield* new LineOrigins({
    objects,
    commits: repository.commits,
    heads: [headOf(repository), repository.refs.merging()].filter((head) => head !== undefined),
    goneFrom: (head) => notSaved(repository, head),
  }).of(
    { commit, path, mode, id: objects.write("blob", bytes) },
    startLine - 1,
    Math.min(lastWanted, startLine - 1 + MAX_LINES),
  );

  const { taken: ranges } = takeFitting(rangesOf(repository, path, origins, startLine));
  const lastGiven = ranges.at(-1)?.endLine ?? lastWanted;
  const isCutOff = ranges.some((range) => range.commit !== null && repository.endsAt?.(range.commit));
  return {
    ranges,
    totalLines,
    nextLine: lastGiven < lastWanted ? lastGiven + 1 : null,
    ...(isCutOff && {
      note: "This clone is shallow, so its oldest commit stands for all that came before. Run git fetch --unshallow.",
    }),
  };
}

/** A file's text in a commit, or as it is saved. */
function textAt(repository: Repository, path: string, ref: string | undefined) {
  const files = ref === undefined ? undefined : new CommitFiles(repository, ref);
  const file = readableFile(files ?? repository.files, path);
  const version = files
    ? fileIn(repository.objects, repository.commits.treeOf(files.id), path)
    : asStored(savedVersion(repository, path));
  const bytes = version && file.mode !== "submodule" ? contentOf(repository, version) : undefined;
  if (bytes && !isBinary(bytes)) return { commit: files?.id, mode: file.mode, bytes };
  const message = `${path} is ${bytes ? "binary, or UTF-16" : "a submodule"}, so it has no lines to follow. git.history with its path lists its commits.`;
  throw new CallError("INVALID_ARGUMENT", message, { path });
}

function* notSaved({ objects, commits, files }: Repository, head: string): Work<Added[]> {
  const gone = yield* filter(yield* flatten(objects, commits.treeOf(head)), ([path]) => !files.find(path));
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
