import { z } from "zod";
import { nothing, type Store, type WorkspaceFeature } from "../../call/feature.ts";
import type { Pauses } from "../../call/perform.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import type { Draft } from "../store/draft.ts";

const MAX_COMMITS_KEPT = 1000;

/** What has been published of each draft. */
export class Publications extends Tables {
  /** Publishing stores commits between its requests to the provider, outside the call's own transaction. */
  readonly pauses: Pauses;
  readonly #turns = new Map<number, Promise<unknown>>();

  constructor(database: Database, pauses: Pauses) {
    super(database);
    this.pauses = pauses;
  }

  /** Runs the calls for one draft one after another, so that each finds what the last one did. */
  async inTurn<T>({ id }: Draft, work: () => Promise<T>): Promise<T> {
    const turn = (this.#turns.get(id) ?? Promise.resolve()).then(work, work);
    this.#turns.set(id, turn);
    try {
      return await turn;
    } finally {
      if (this.#turns.get(id) === turn) this.#turns.delete(id);
    }
  }

  /** The commits that were made to be pushed, oldest first. Only the provider knows which of them arrived. */
  commitsOf({ id }: Draft): string[] {
    const query = "SELECT published_commits AS commits FROM drafts WHERE id = ?";
    return z.array(z.string()).parse(JSON.parse(this.database.one<{ commits: string }>(query, id).commits));
  }

  addCommit(draft: Draft, commit: string): void {
    const commits = [...this.commitsOf(draft).filter((each) => each !== commit), commit].slice(
      -MAX_COMMITS_KEPT,
    );
    this.database.run(
      "UPDATE drafts SET published_commits = ? WHERE id = ?",
      JSON.stringify(commits),
      draft.id,
    );
  }

  setRequest({ id }: Draft, url: string): void {
    this.database.run("UPDATE drafts SET request_url = ? WHERE id = ?", url, id);
  }
}

export function openPublications({ database, pauses }: Store & { pauses: Pauses }) {
  return {
    modules: { publications: new Publications(database, pauses) },
    timers: {},
    reset: nothing,
    protect: nothing,
    restore: nothing,
    delete: nothing,
  } satisfies WorkspaceFeature;
}
