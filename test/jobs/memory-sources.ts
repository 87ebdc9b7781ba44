import { createHash } from "node:crypto";
import { fileName, foldPath } from "../../shared/base/paths.ts";
import type { FileEntry, Files } from "../../shared/files/files.ts";
import type { RtlSettings } from "../../shared/rtl/settings.ts";
import type { Sources } from "../../shared/sources/design-files.ts";
import { Outlines } from "../../shared/sources/outlines.ts";

export type Contents = Record<string, string | Uint8Array>;

/** A read-only project in memory. */
export function memorySources(contents: Contents, rtl: RtlSettings = {}): Sources {
  const bytes = (path: string) => Buffer.from(contents[path] ?? "");
  const paths = Object.keys(contents).toSorted();
  const entries = new Map(
    paths.map((path): [string, FileEntry] => {
      const version = createHash("sha256").update(bytes(path)).digest("hex");
      return [
        path,
        { path, version, byteLength: bytes(path).length, mode: "file", isUtf8: true, updatedAt: 0 },
      ];
    }),
  );
  const refuse = () => {
    throw new Error("Choosing sources only reads files.");
  };
  const files: Files = {
    find: (path) => entries.get(path),
    scan: (from) => entries.values().filter(({ path }) => path >= from),
    countIn: (folder) => paths.filter((path) => path.startsWith(`${folder}/`)).length,
    namesakes: (path) => paths.filter((each) => foldPath(fileName(each)) === foldPath(fileName(path))),
    bytes: ({ path }, start, end) => bytes(path).subarray(start, end),
    text: ({ path }, start, end) => bytes(path).toString().slice(start, end),
    manifestVersion: refuse,
    usage: refuse,
    commit: refuse,
  };
  return { files, outlines: new Outlines(files), settings: { rtl: () => rtl } };
}
