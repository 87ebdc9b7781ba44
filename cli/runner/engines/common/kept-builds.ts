// Builds that a later job of the same project may use again. They are held only in the runner's memory,
// which no job can reach, and which leaves nothing behind when the runner ends.
import { HOUR, MiB } from "../../../../shared/base/limits.ts";
import { buildOwnerOf } from "../../../../shared/jobs/protocol/messages.ts";

const MAX_BUILDS = 64;
const MAX_BYTES = 256 * MiB;
export const MAX_BUILD_BYTES = 64 * MiB;
/** Far shorter than a workspace remembers its jobs, which is how it knows that there is something to wipe. */
const UNUSED_LIFE = 12 * HOUR;

export interface Build {
  program: Uint8Array;
  /** The lines that the compilers printed. */
  output: string[];
  /** The compiler's own record of the files that it read, and a hash of the project's files that it names. */
  filesRead: string;
  filesHash: string;
}

/** One job's way to its project's builds. After a wipe it finds none, and keeps none. */
export interface ProjectBuilds {
  find(key: string): Build | undefined;
  keep(key: string, build: Build): void;
}

const sizeOf = ({ program, output, filesRead }: Build) =>
  output.reduce((sum, line) => sum + line.length, program.length + filesRead.length);

export class KeptBuilds {
  /** The one that was used longest ago comes first. */
  readonly #kept = new Map<string, { owner: string; build: Build; size: number; expiry: NodeJS.Timeout }>();
  readonly #projects = new Map<string, ProjectBuilds>();

  /** Ask before the job is claimed, so that no wipe can fall between the two. */
  of(projectId: string): ProjectBuilds {
    const owner = buildOwnerOf(projectId);
    const isCurrent = () => this.#projects.get(owner) === builds;
    const builds: ProjectBuilds = this.#projects.get(owner) ?? {
      find: (key) => (isCurrent() ? this.#find(owner, `${owner} ${key}`) : undefined),
      keep: (key, build) => {
        if (isCurrent()) this.#keep(owner, `${owner} ${key}`, build);
      },
    };
    this.#projects.set(owner, builds);
    return builds;
  }

  /** Without an owner, it wipes the builds of every project. */
  wipe(owner?: string): void {
    if (owner === undefined) this.#projects.clear();
    else this.#projects.delete(owner);
    for (const [name, kept] of this.#kept) if (!this.#projects.has(kept.owner)) this.#drop(name);
  }

  #find(owner: string, name: string): Build | undefined {
    const build = this.#kept.get(name)?.build;
    if (build) this.#keep(owner, name, build);
    return build;
  }

  #keep(owner: string, name: string, build: Build): void {
    this.#drop(name);
    const size = sizeOf(build);
    if (size > MAX_BUILD_BYTES) return;
    const expiry = setTimeout(() => this.#drop(name), UNUSED_LIFE).unref();
    this.#kept.set(name, { owner, build, size, expiry });
    for (const oldest of this.#kept.keys()) {
      const bytes = this.#kept.values().reduce((sum, kept) => sum + kept.size, 0);
      if (this.#kept.size <= MAX_BUILDS && bytes <= MAX_BYTES) return;
      this.#drop(oldest);
    }
  }

  #drop(name: string): void {
    clearTimeout(this.#kept.get(name)?.expiry);
    this.#kept.delete(name);
  }
}
