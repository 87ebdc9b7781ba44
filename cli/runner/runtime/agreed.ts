import { ancestors, isWithin } from "../../../shared/base/paths.ts";
import type { FileState } from "../../git/file-state.ts";
import type { DiskState } from "./folder.ts";

export interface AgreedFile extends FileState {
  /** How the file looked on disk when it was last found to be this. */
  stamp?: string;
  state?: DiskState;
}

/** The files on which the folder and the workspace last agreed. Only one of these can ever count as deleted. */
export class Agreed {
  readonly #files = new Map<string, AgreedFile>();
  readonly #folders = new Map<string, number>();

  get(path: string): AgreedFile | undefined {
    return this.#files.get(path);
  }

  set(path: string, file: AgreedFile | undefined): void {
    const growth = Number(file !== undefined) - Number(this.#files.has(path));
    if (file) this.#files.set(path, { version: file.version, mode: file.mode, state: file.state });
    else this.#files.delete(path);
    for (const folder of growth ? ancestors(path) : []) {
      const count = (this.#folders.get(folder) ?? 0) + growth;
      if (count > 0) this.#folders.set(folder, count);
      else this.#folders.delete(folder);
    }
  }

  hasFolder(path: string): boolean {
    return path === "" || this.#folders.has(path);
  }

  within(folder: string): string[] {
    return this.hasFolder(folder) ? [...this.#files.keys()].filter((path) => isWithin(path, folder)) : [];
  }
}
