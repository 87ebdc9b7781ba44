/**
 * Git 2.39 and Git 2.56 merge a few inputs differently. Code asks this only where they part ways, so a merge
 * that never asked is the same in both.
 */
export class GitDialect {
  readonly #recent: boolean;
  asked = false;

  constructor(version: "old" | "recent") {
    this.#recent = version === "recent";
  }

  isRecent(): boolean {
    this.asked = true;
    return this.#recent;
  }
}
