// A project holds only the pointer of a file in Git LFS. A design that reads one as data may never notice.
import { filter, type Work } from "../../base/pacer.ts";
import { decode } from "../../base/text.ts";
import type { FileEntry, Files } from "../../files/files.ts";
import type { Skip } from "../protocol/plan.ts";
import { skipping, someOf } from "../protocol/skipped.ts";

const POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:ext-.*\r?\n)*oid sha256:[\da-f]{64}\r?\n/;
const MAX_POINTER_BYTES = 1024;

export function* skippedPointers(files: Files, given: FileEntry[]): Work<Skip[]> {
  const small = given.filter(({ byteLength }) => byteLength <= MAX_POINTER_BYTES);
  const pointers = yield* filter(small, (file) => POINTER.test(decode(files.bytes(file))));
  if (pointers.length === 0) return [];
  return [
    skipping(
      `the content of ${someOf(pointers.map(({ path }) => path))}`,
      "The project holds only a Git LFS pointer, and the job gets that text instead. Commit the file outside LFS: Git carries files of up to 16 MiB.",
    ),
  ];
}
