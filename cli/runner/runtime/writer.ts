import { randomBytes } from "node:crypto";
import { lstatSync } from "node:fs";
import { posix } from "node:path";
import { SECOND } from "../../../shared/base/limits.ts";
import { ancestors, pathProblem } from "../../../shared/base/paths.ts";
import { sameFile } from "../../../shared/files/files.ts";
import { maxFileBytes } from "../../../shared/files/size-rules.ts";
import { MAX_OBJECT_BYTES } from "../../../shared/git/wire/pack.ts";
import type { Activity } from "./activity.ts";
import type { Agreed, AgreedFile } from "./agreed.ts";
import type { FileContent, Folder, PathContent } from "./folder.ts";

/** A program may have been opening a file just as it was replaced. */
const WATCH_REPLACED = SECOND;

interface Replaced {
  path: string;
  aside: string;
  held: AgreedFile | undefined;
  until: number;
}

const holds = (found: PathContent, file: AgreedFile | undefined) =>
  typeof found === "object" ? sameFile(found, file) : found === "absent" && !file;

const isClear = (found: PathContent) => found === "folder" || found === "absent";

/** Brings saved files into the folder. Whatever the shell has put in their way is kept under another name. */
export class IncomingWriter {
  readonly #folder: Folder;
  readonly #agreed: Agreed;
  readonly #onConflict: (path: string, keptAs: string) => void;
  #replaced: Replaced[] = [];

  constructor(folder: Folder, agreed: Agreed, onConflict: (path: string, keptAs: string) => void) {
    this.#folder = folder;
    this.#agreed = agreed;
    this.#onConflict = onConflict;
  }

  /**
   * Writes a file, or deletes it for undefined, and returns what was there. After a failure the path is
   * unchanged or no longer agreed on.
   */
  write(path: string, file: FileContent | undefined): FileContent | undefined {
    const folder = this.#folder;
    const wanted = file?.mode === "submodule" ? undefined : file;
    const found = folder.read(path, MAX_OBJECT_BYTES);
    if (!holds(found, wanted) && (wanted || found !== "folder")) this.#replace(path, wanted);
    if (file?.mode === "submodule") folder.within(path, () => {}, true);
    this.#agreed.set(path, file);
    if (!file) for (const above of [path, ...ancestors(path).toReversed()]) folder.removeIfEmpty(above);
    return typeof found === "object" ? found : undefined;
  }

  #replace(path: string, file: FileContent | undefined): void {
    const folder = this.#folder;
    const prepared = file && folder.prepare(file);
    const held = this.#agreed.get(path);
    this.#agreed.set(path, undefined);
    try {
      // Never written over: the old one is moved away first, and the new one goes in only where nothing is.
      for (let attempt = 0; attempt < 10; attempt++) {
        const obstacle = ancestors(path).find((above) => !isClear(folder.read(above, 0)));
        const place = obstacle ?? path;
        const aside = folder.removeIfEmpty(place) ? undefined : folder.takeOut(place);
        if (aside)
          this.#review({
            path: place,
            aside,
            held: obstacle ? undefined : held,
            until: Date.now() + WATCH_REPLACED,
          });
        if (!prepared || folder.putIn(prepared, path)) return;
      }
      throw Object.assign(new Error("The shell keeps making this file"), { code: "EBUSY" });
    } finally {
      if (prepared) folder.forget(prepared);
    }
  }

  /** Looks again at replaced files. One is let go when no program has it open for writing any more. */
  reviewReplaced(activity: Activity): void {
    const replaced = this.#replaced;
    this.#replaced = [];
    for (const each of replaced) {
      const isOpen = activity.holderOf(lstatSync(each.aside).ino) !== undefined;
      this.#review(activity.shells.size > 0 ? each : { ...each, until: 0 }, isOpen);
    }
  }

  #review(replaced: Replaced, isOpen = false): void {
    const { path, aside, held, until } = replaced;
    const hasChanged = !holds(this.#folder.readAside(aside, MAX_OBJECT_BYTES), held);
    if (hasChanged && this.#keep(aside, path)) return;
    if (hasChanged || isOpen || Date.now() < until) this.#replaced.push(replaced);
    else this.#folder.forget(aside);
  }

  /** Keeps the shell's file under a conflict name. Returns false if the folder takes no such name just now. */
  #keep(aside: string, path: string): boolean {
    const suffix = `.conflict-${randomBytes(4).toString("hex")}`;
    // Its name may leave no room for more, or its folder may have become a file.
    // A layout's larger limit goes by the end of its name.
    const ending = maxFileBytes(path) > maxFileBytes(path + suffix) ? posix.extname(path) : "";
    const keptAs = [path + suffix + ending, `file${suffix}`].find(
      (name) => !pathProblem(name) && this.#folder.putBack(aside, name),
    );
    if (keptAs) this.#onConflict(path, keptAs);
    return keptAs !== undefined;
  }
}
