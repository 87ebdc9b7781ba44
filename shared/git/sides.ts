// One file before and after a change, side by side.
import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { decode, isBinary } from "../base/text.ts";
import { fileNotFound, requireWithinLimit } from "../files/refusals.ts";
import { contentOf, savedVersion, sizeOf } from "./objects/content.ts";
import { headOf, type Repository, type Version } from "./objects/repository.ts";
import { resolve } from "./objects/revisions.ts";
import { fileIn } from "./objects/trees.ts";
import { pageOfEach } from "./text-pages.ts";

const side = z.object({ content: z.string(), length: z.int(), sha256: z.string() }).nullable();

export const sidesFields = {
  path: z.string(),
  before: side,
  after: side,
  binary: z.boolean(),
  lossy: z.boolean().optional(),
  offset: z.int(),
  nextOffset: z.int().nullable(),
};

interface Place {
  path: string;
  offset: number;
}

export function diffFile(repository: Repository, place: Place, staged = false) {
  const { index, objects, commits, files } = repository;
  const { path } = place;
  const committed = fileIn(objects, commits.treeOf(headOf(repository)), path);
  const [indexed, saved] = [index.find(path), savedVersion(repository, path)];
  if (!committed && !indexed && !saved) throw fileNotFound(files, path);
  return sideBySide(repository, place, staged ? [committed, indexed] : [indexed, saved]);
}

export function showFile(repository: Repository, place: Place, commit: string) {
  const { objects, commits } = repository;
  const { path } = place;
  const { tree, parents } = commits.node(resolve(repository, commit));
  const versions = [commits.treeOf(parents[0]), tree].map((each) => fileIn(objects, each, path));
  if (versions.some(Boolean)) return sideBySide(repository, place, versions);
  const message = `Neither that commit nor its first parent has a file ${path}. git.show lists what it changed.`;
  throw new CallError("FILE_NOT_FOUND", message, { path, nearPaths: [] });
}

function sideBySide(repository: Repository, { path, offset }: Place, versions: (Version | undefined)[]) {
  for (const version of versions) if (version) requireWithinLimit(path, sizeOf(repository, version));
  const contents = versions.map((version) => version && contentOf(repository, version));
  const binary = contents.some((bytes) => bytes && isBinary(bytes));
  const texts = contents.map((bytes) => (bytes && !binary ? decode(bytes) : ""));
  const { pages, nextOffset } = pageOfEach(texts, offset);
  const [before = null, after = null] = contents.map(
    (bytes, at) =>
      bytes && {
        content: pages[at] ?? "",
        length: binary ? bytes.length : (texts[at]?.length ?? 0),
        sha256: sha256(bytes),
      },
  );
  const lossy = !binary && contents.some((bytes) => bytes && !isUtf8(bytes));
  return { path, before, after, binary, ...(lossy && { lossy }), offset, nextOffset };
}
