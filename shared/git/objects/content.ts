import { Buffer } from "node:buffer";
import { asBuffer } from "../../base/text.ts";
import type { FileEntry, Files } from "../../files/files.ts";
import { objectId } from "./formats.ts";
import type { Repository, Version } from "./repository.ts";

/** As a saved file, a submodule holds its commit's hash. */
export function contentOf({ objects }: Repository, { id, mode, bytes }: Version): Uint8Array {
  return bytes?.() ?? (mode === "submodule" ? Buffer.from(id) : objects.read(id).bytes);
}

export function sizeOf({ objects }: Repository, { id, mode, size }: Version): number {
  return size ?? (mode === "submodule" ? id.length : (objects.describe(id)?.size ?? 0));
}

/** A checkout may store a file's CRLF as LF, which its ID shows. A patch of its own bytes would change every line. */
export function asStored(version: Version | undefined): Version | undefined {
  const { bytes } = version ?? {};
  if (!version || !bytes) return version;
  function stored(saved: Uint8Array): Uint8Array {
    if (!asBuffer(saved).includes("\r\n")) return saved;
    const converted = Buffer.from(asBuffer(saved).toString("latin1").replaceAll("\r\n", "\n"), "latin1");
    return objectId("blob", converted) === version?.id ? converted : saved;
  }
  return { ...version, bytes: () => stored(bytes()) };
}

export function savedVersion(repository: Repository, path: string): Version | undefined {
  const file = repository.files.find(path);
  return (
    file && { ...repository.entryOf(file), size: file.byteLength, bytes: () => repository.files.bytes(file) }
  );
}

/** A file that the repository has no entry for, such as a draft's. Its ID costs a reading. */
export function versionIn(files: Files, file: FileEntry): Version {
  const bytes = () => files.bytes(file);
  const id = file.mode === "submodule" ? asBuffer(bytes()).toString() : objectId("blob", bytes());
  return { id, mode: file.mode, size: file.byteLength, bytes };
}
