// What Git cannot check out. History is never rewritten, so one such entry would spoil later clones.
import { Buffer } from "node:buffer";
import { CallError } from "../base/errors.ts";
import { forEach, type Work } from "../base/pacer.ts";
import { clip, formatCount } from "../base/text.ts";
import type { Objects } from "./objects/formats.ts";
import { harmsClone, MAX_LINK_BYTES, MAX_NAME_BYTES } from "./objects/names.ts";
import type { Change, Entry } from "./objects/repository.ts";

/** Refuses changes that Git could not check out. `advice` ends the error's message. */
export const requireClonable = (objects: Objects, changes: Change[], advice: string): Work<void> =>
  forEach(changes, ({ path, after }) => {
    const problem = after && problemOf(objects, path, after);
    if (!problem) return;
    const message = `No clone could check out ${JSON.stringify(clip(path, 200))}: ${problem}. ${advice}`;
    throw new CallError("INVALID_PATH", message, { path });
  });

function problemOf(objects: Objects, path: string, { id, mode }: Entry): string | undefined {
  const longest = Math.max(...path.split("/").map((name) => Buffer.byteLength(name)));
  if (longest > MAX_NAME_BYTES)
    return `a name in it has ${longest} bytes, and a disk takes ${MAX_NAME_BYTES}`;
  if (harmsClone(path, mode)) return "it could pass for one of Git's own files";
  if (mode !== "symlink") return undefined;
  const size = objects.describe(id)?.size ?? 0;
  if (size > 0 && size <= MAX_LINK_BYTES && !objects.read(id).bytes.includes(0)) return undefined;
  return `it is a link, whose target must have 1 to ${formatCount(MAX_LINK_BYTES)} bytes and no NUL`;
}
