import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { comparePaths } from "../../../shared/base/paths.ts";
import { NO_OBJECT } from "../../../shared/git/objects/formats.ts";
import { BRANCHES } from "../../../shared/git/objects/names.ts";
import { gitConflict, type Refs } from "../../../shared/git/objects/repository.ts";
import { ifPossible } from "../../base/files.ts";
import type { Git } from "./program.ts";

/** No branch can have this name, so it stands for a detached `HEAD`. */
const DETACHED = "HEAD";
/**
 * These files mark a rebase, pick or merge that only Git can finish. `MERGE_AUTOSTASH` holds uncommitted
 * work, which Git puts back when the merge ends.
 */
const UNFINISHED = ["MERGE_AUTOSTASH", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD"];

/** The refs as one call found them, and its changes to them, which wait for `save`. */
export class CheckoutRefs implements Refs {
  readonly #git: Git;
  readonly #stored = new Map<string, string>();
  readonly #checkedOut = new Set<string>();
  readonly #moved = new Map<string, string | undefined>();
  readonly #before: { branch: string; merging: string | undefined };
  #branch: string;
  #merging: string | undefined;

  constructor(git: Git) {
    this.#git = git;
    const format = "--format=%(objectname) %(refname) %(symref) %(worktreepath)";
    for (const line of git.run(["for-each-ref", format]).split("\n")) {
      const [id, name, target, workTree] = line.split(" ");
      if (id && name && !target) this.#stored.set(name, id);
      if (name && workTree) this.#checkedOut.add(name);
    }
    this.#branch =
      git.tryRun(["symbolic-ref", "--quiet", "HEAD"]).stdout.trim().slice(BRANCHES.length) || DETACHED;
    if (this.#branch === DETACHED)
      this.#stored.set(BRANCHES + DETACHED, git.run(["rev-parse", "--verify", "HEAD"]).trim());
    this.#merging = ifPossible(() => readFileSync(git.ownFile("MERGE_HEAD"), "utf8").trim());
    this.#before = { branch: this.#branch, merging: this.#merging };
  }

  branch(): string {
    return this.#branch;
  }

  switchTo(branch: string): void {
    if (branch !== this.#before.branch && this.#checkedOut.has(BRANCHES + branch))
      throw gitConflict(
        "other_branch",
        `${branch} is checked out in another work tree. Work there, or create a branch.`,
      );
    this.#branch = branch;
  }

  get(name: string): string | undefined {
    return this.#moved.has(name) ? this.#moved.get(name) : this.#stored.get(name);
  }

  all() {
    return [...new Map([...this.#stored, ...this.#moved])]
      .flatMap(([name, id]) => (id && name !== BRANCHES + DETACHED ? { name, id } : []))
      .sort((a, b) => comparePaths(a.name, b.name));
  }

  set(name: string, id: string | undefined): void {
    if (id !== this.get(name)) this.#moved.set(name, id);
  }

  merging(): string | undefined {
    return this.#merging?.split("\n")[0];
  }

  setMerging(commit: string | undefined): void {
    this.#merging = commit;
  }

  /** Each ref moves only from where it was found, and shows in the reflog. */
  save(tool: string): void {
    const switched = this.#branch !== this.#before.branch;
    const isUnfinished =
      UNFINISHED.some((name) => existsSync(this.#git.ownFile(name))) || this.#before.merging?.includes("\n");
    const changed = switched || this.#moved.size > 0 || this.#merging !== this.#before.merging;
    if (changed && isUnfinished)
      throw gitConflict(
        "merge_in_progress",
        "A rebase, a pick or a merge with an autostash or of several branches is under way. Finish it with Git.",
      );
    // A merge is undone by a reset to ORIG_HEAD, and a stale one would take earlier commits along.
    const head = this.#stored.get(BRANCHES + this.#branch);
    if (tool === "git.merge" && changed && head)
      this.#git.run(["update-ref", "--no-deref", "ORIG_HEAD", head]);
    for (const [name, id = NO_OBJECT] of this.#moved) {
      const ref = name === BRANCHES + DETACHED ? DETACHED : name;
      this.#git.run([
        "update-ref",
        "--no-deref",
        "-m",
        `bondpad: ${tool}`,
        ref,
        id,
        this.#stored.get(name) ?? NO_OBJECT,
      ]);
    }
    // Git finds the previous branch, `-`, by these words.
    const reason = `checkout: moving from ${this.#before.branch} to ${this.#branch}`;
    if (switched) this.#git.run(["symbolic-ref", "-m", reason, "HEAD", BRANCHES + this.#branch]);
    if (this.#merging === this.#before.merging) return;
    for (const name of ["MERGE_HEAD", "MERGE_MSG", "MERGE_MODE"])
      rmSync(this.#git.ownFile(name), { force: true });
    if (!this.#merging) return;
    writeFileSync(this.#git.ownFile("MERGE_MSG"), `Merge ${this.#merging} into ${this.#branch}\n`);
    writeFileSync(this.#git.ownFile("MERGE_HEAD"), `${this.#merging}\n`);
  }
}
