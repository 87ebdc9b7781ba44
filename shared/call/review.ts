// Required review. The call path refuses by default, and the lock stops whatever a wrong declaration lets through.
import { CallError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import type { Work } from "../base/pacer.ts";
import { Tables } from "../storage/module.ts";
import { type Action, changesState } from "./action.ts";
import type { ConnectionKind } from "./doors.ts";

const USE_A_DRAFT =
  "Pass draft with a name of your choice to the file tools, then call drafts.submit. A person merges it in the console.";

export const reviewRequired = (advice = USE_A_DRAFT): CallError =>
  new CallError(
    "REVIEW_REQUIRED",
    `This project requires review, so a connection can change only drafts. ${advice}`,
  );

/** A person in the console is the reviewer, and a hook only fast-forwards to what the project's source has. */
export const isExemptFromReview = (kind: ConnectionKind): boolean => kind === "session" || kind === "hook";

/** For a project that requires review. Throws unless the call changes nothing, only a draft, or what its action declares. */
export function requireReviewable(action: Action, args: JsonObject): void {
  if (!changesState(action) || args.dryRun === true) return;
  const { needsNoReview = typeof args.draft === "string" } = action;
  if (typeof needsNoReview === "boolean" ? needsNoReview : needsNoReview(args)) return;
  throw reviewRequired(action.reviewAdvice);
}

/** What the saved files, the settings, the index and the current branch ask before they change. */
export interface ContentLock {
  requireUnlocked(): void;
}

/** A Workspace's record of required review. While it is on, the content is locked but for an exempt caller's change. */
export class ReviewLock extends Tables implements ContentLock {
  /** Kept in memory, since every entry of the index asks. */
  #isRequired: boolean | undefined;
  #isUnlocked = false;

  isRequired(): boolean {
    return (this.#isRequired ??= this.database.has("SELECT 1 FROM guard WHERE review_required"));
  }

  setRequired(required: boolean): void {
    this.database.run("UPDATE guard SET review_required = ?", Number(required));
    this.#isRequired = undefined;
  }

  /** A Workspace takes no other event during a change, so nothing else runs while it is unlocked. */
  *unlocked<T>(change: Work<T>): Work<T> {
    this.#isUnlocked = true;
    try {
      return yield* change;
    } finally {
      this.#isUnlocked = false;
    }
  }

  requireUnlocked(): void {
    if (!this.#isUnlocked && this.isRequired()) throw reviewRequired();
  }
}
