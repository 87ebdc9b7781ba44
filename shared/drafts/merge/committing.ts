// What a draft's two commits share: the one that Git can fetch, and the one that merges it.
import type { Work } from "../../base/pacer.ts";
import { ancestors } from "../../base/paths.ts";
import { listSome } from "../../base/text.ts";
import { type Objects, signatureOf } from "../../git/objects/formats.ts";
import { entryAt, fileIn, flatten } from "../../git/objects/trees.ts";
import { type Trailers, withTrailers } from "../../git/trailers.ts";
import type { Draft } from "../store/draft.ts";

export function messageOf({ name, title, body, author, editors }: Draft, trailers?: Trailers): string {
  const text = [title ?? `Apply the draft ${name}`, body?.trim()].filter(Boolean).join("\n\n");
  return withTrailers(text, {
    Via: [author, ...editors].map(({ via }) => via),
    "Changed-by": editors
      .filter(({ user }) => user.id !== author.user.id)
      .map(({ user }) => signatureOf(user)),
    ...trailers,
  });
}

/** A tree's files that keep a new one from a path: one that has the name of a folder above it, or any below it. */
export function* obstaclesIn(objects: Objects, tree: string | undefined, path: string): Work<string[]> {
  const entry = entryAt(objects, tree, path);
  if (!entry) return ancestors(path).filter((folder) => fileIn(objects, tree, folder));
  if (entry.mode !== "tree") return [];
  return Array.from((yield* flatten(objects, entry.id)).keys(), (inner) => `${path}/${inner}`);
}

export const named = (paths: string[]): string => listSome(paths, 5, 200);

export const ignoredNote = (paths: string[]): string | false =>
  paths.length > 0 && `.gitignore covers ${named(paths)}, which no commit holds.`;

export function noteOf(...sentences: (string | false | undefined)[]): { note?: string } {
  const note = sentences.filter(Boolean).join(" ");
  return note ? { note } : {};
}
