import { CallError } from "../../../shared/base/errors.ts";
import { KiB } from "../../../shared/base/limits.ts";
import type { Work } from "../../../shared/base/pacer.ts";
import type { FileEntry, Files } from "../../../shared/files/files.ts";
import { Commits } from "../../../shared/git/objects/commits.ts";
import type { Author } from "../../../shared/git/objects/formats.ts";
import type { Entry, Repository } from "../../../shared/git/objects/repository.ts";
import type { Quota } from "../../../shared/storage/quota.ts";
import { notSupportedHere } from "../../base/unsupported.ts";
import { CheckoutIndex } from "./index.ts";
import { CheckoutObjects } from "./objects.ts";
import { Git } from "./program.ts";
import { CheckoutRefs } from "./refs.ts";
import { WorkTree } from "./work-tree.ts";

interface Parts {
  git: Git;
  objects: CheckoutObjects;
  commits: Commits;
  refs: CheckoutRefs;
  index: CheckoutIndex;
  files: WorkTree;
}

/** The checkout's own `.git`. The user's Git works on it too, so each call reads anew the parts that it needs. */
export class LocalRepository implements Repository {
  /** Who Git would say made a commit. It is asked only when one is made. */
  readonly author: Author;
  readonly #root: string;
  readonly #folder: Files;
  #parts: Partial<Parts> = {};

  constructor(root: string, folder: Files) {
    this.#root = root;
    this.#folder = folder;
    const identity = () => this.#identity();
    this.author = {
      get name() {
        return identity().name;
      },
      get email() {
        return identity().email;
      },
    };
  }

  get objects(): CheckoutObjects {
    return (this.#parts.objects ??= new CheckoutObjects(this.#git));
  }

  get commits(): Commits {
    return (this.#parts.commits ??= new Commits(this.objects));
  }

  get refs(): CheckoutRefs {
    return (this.#parts.refs ??= new CheckoutRefs(this.#git));
  }

  get index(): CheckoutIndex {
    return (this.#parts.index ??= new CheckoutIndex(this.#git, this.files, this));
  }

  get files(): WorkTree {
    return (this.#parts.files ??= new WorkTree(this.#root, this.#folder, this.#git));
  }

  entryOf(file: FileEntry): Entry {
    return this.index.entryOf(file);
  }

  /** Git also reads `.git/info/attributes` and the user's own file. */
  attributesOf(path: string, names: readonly string[]): Map<string, boolean | string> {
    const fields = this.#git.records(["check-attr", "-z", "--stdin", ...names], { input: path });
    const states = new Map<string, boolean | string>();
    for (const [at, name] of names.entries()) {
      const value = fields[3 * at + 2] ?? "unspecified";
      if (value !== "unspecified") states.set(name, value === "set" || (value !== "unset" && value));
    }
    return states;
  }

  endsAt(commit: string): boolean {
    return this.objects.lacksParentsOf(commit);
  }

  byteLength(): number {
    try {
      const sizes = this.#git.run(["count-objects", "-v"]).matchAll(/^size(?:-pack)?: (\d+)/gm);
      return sizes.reduce((sum, [, size]) => sum + Number(size) * KiB, 0);
    } catch (error) {
      if (error instanceof CallError && error.failure.code === "NOT_SUPPORTED_HERE") return 0;
      throw error;
    }
  }

  /** Only the disk limits a checkout. */
  limiting<T>(_: Quota, change: Work<T>): Work<T> {
    return change;
  }

  /** The index and the refs are written only once a change has gone through. */
  saving<T>(tool: string, change: () => T): T {
    try {
      const result = change();
      const saveRefs = () => this.#parts.refs?.save(tool);
      if (this.#parts.index) this.#parts.index.save(saveRefs);
      else saveRefs();
      return result;
    } finally {
      this.forget();
    }
  }

  forget(): void {
    this.#parts.objects?.close();
    this.#parts = {};
  }

  get #git(): Git {
    return (this.#parts.git ??= new Git(this.#root));
  }

  #identity(): Author {
    const [, name, email] = /^(.*) <(.*)> /.exec(this.#git.tryRun(["var", "GIT_AUTHOR_IDENT"]).stdout) ?? [];
    if (name && email) return { name, email };
    throw notSupportedHere("Git does not know who you are. Set user.name and user.email with `git config`.");
  }
}
