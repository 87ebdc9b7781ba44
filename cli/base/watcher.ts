import { type FSWatcher, watch } from "node:fs";
import { posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { ancestors, fileName, isWithin } from "../../shared/base/paths.ts";
import { parentOf } from "./files.ts";

/**
 * The kernel drops events once 16,384 wait, and Node does not say so. All folders of this process share that
 * queue, so after this many events in any of them, every watcher reports that anything may have changed.
 */
const TRUSTED_EVENTS = 4096;
let eventsInProcess = 0;

/** Tells which paths may have changed, so that looking for changes costs the same in a folder of any size. */
export class Watcher {
  readonly #watched = new Map<string, FSWatcher>();
  readonly #onChange: () => void;
  #touched = new Set([""]);
  #eventsAtLastTake = eventsInProcess;
  #mayHaveMissedEvents = false;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** `place` is the name by which the folder can be opened now. */
  watch(folder: string, place: string): void {
    try {
      // An event on the folder itself is named by the last part of this path.
      const watcher = watch(`${place}/.`, { persistent: false }, (_, name) => {
        eventsInProcess++;
        // A name that is not UTF-8 comes with U+FFFD, and finds no file.
        const path =
          name === null || name === "." || name.includes("\ufffd") ? folder : posix.join(folder, name);
        if (this.#touched.size < TRUSTED_EVENTS) this.touch(path);
        this.#onChange();
      });
      this.#watched.get(folder)?.close();
      this.#watched.set(
        folder,
        watcher.on("error", () => (this.#mayHaveMissedEvents = true)),
      );
    } catch {
      // The system's limit on watches is reached.
      this.#mayHaveMissedEvents = true;
    }
  }

  watches(folder: string): boolean {
    return this.#watched.has(folder);
  }

  /** Call this for a folder that may have moved, since its watchers would then give wrong paths. */
  unwatch(folder: string): void {
    for (const [path, watcher] of this.#watched) {
      if (!isWithin(path, folder)) continue;
      watcher.close();
      this.#watched.delete(path);
    }
  }

  /** The empty path stands for everything. A changed `.gitignore` may uncover any file in its folder. */
  touch(path: string): void {
    this.#touched.add(fileName(path) === ".gitignore" ? parentOf(path) : path);
  }

  /** Touches a path, or the outermost folder above it that has no watcher because it was ignored so far. */
  touchNearestWatched(path: string): void {
    this.touch(ancestors(path).find((above) => !this.watches(above)) ?? path);
  }

  async take(): Promise<string[]> {
    // The kernel queues an event as the change is made, and two turns of the loop are sure to have read it.
    await setImmediate();
    await setImmediate();
    const [touched, events] = [this.#touched, eventsInProcess - this.#eventsAtLastTake];
    const all =
      this.#mayHaveMissedEvents ||
      events >= TRUSTED_EVENTS ||
      touched.size >= TRUSTED_EVENTS ||
      touched.has("");
    [this.#touched, this.#eventsAtLastTake, this.#mayHaveMissedEvents] = [new Set(), eventsInProcess, false];
    return all ? [""] : [...touched];
  }
}
