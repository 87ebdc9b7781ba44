// An engine's version: a hash that changes with anything on this machine that could change its results.
// A cached result is good only for the version that gave it.
import { createHash } from "node:crypto";
import { dirname, extname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { sha256 } from "../../../shared/base/hash.ts";
import { SYSTEM_PATH } from "../sandbox/bubblewrap.ts";
import type { ToolFolders } from "../sandbox/tool-folders.ts";
import {
  filesOfProgram,
  inPrefix,
  PACKAGE_DATABASES,
  stampOf,
  stamps,
  type Watched,
  whole,
} from "./common/stamps.ts";

const FILES_BETWEEN_PAUSES = 1000;

/** What a command can use besides the engines' programs. */
export function filesOfMachine(programs: string[], tools: ToolFolders | undefined): Watched[] {
  const all = [...programs, ...(tools?.interpreters ?? [])];
  const listed = [
    ...SYSTEM_PATH,
    ...all.map((path) => dirname(path)),
    ...all.flatMap((path) => inPrefix(path, ["lib/python3*/site-packages"])),
  ];
  return [
    ...all.flatMap((path) => filesOfProgram(path)),
    ...listed.map((folder): Watched => [folder, 1]),
    // What `make install` and pip add is in no package database.
    ...["lib", "include", "share"].map((name): Watched => [join("/usr/local", name), 3]),
    ...PACKAGE_DATABASES,
    ...(tools?.folders ?? []).map(whole),
  ];
}

/** What counts is the code that this process has loaded: the bundle, or else the sources. */
const OWN_FOLDERS = extname(import.meta.filename) === ".ts" ? ["..", "../../../shared"] : ["."];
const OWN_CODE = sha256(stampOf(OWN_FOLDERS.map((folder) => whole(join(import.meta.dirname, folder)))));

/**
 * Gives the function that tells a version. `settings` are whatever else decides a result, such as limits.
 * A walk that has begun may have passed a file that has changed since. So a caller never joins one: all who
 * come meanwhile share the next.
 */
export function versionOf(watched: () => Watched[], settings: unknown): () => Promise<string> {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<string> | undefined;

  async function walk(): Promise<string> {
    next = undefined;
    const hash = createHash("sha256").update(JSON.stringify([OWN_CODE, process.version, settings]));
    let count = 0;
    for (const each of new Map(watched().map((entry) => [entry.join(" "), entry])).values()) {
      for (const stamp of stamps(each)) {
        hash.update(stamp);
        if (++count % FILES_BETWEEN_PAUSES === 0) await setImmediate();
      }
    }
    return hash.digest("hex").slice(0, 32);
  }
  return () => (next ??= last = last.then(walk, walk));
}
