// All that a reviewer is told of a draft, but for the lines that changed.
import { listSome } from "../../base/text.ts";
import { CONFIG_FILE } from "../../tests/targets/config-schema.ts";
import type { Draft } from "../store/draft.ts";
import type { ChangedFile } from "./changed-files.ts";
import { checksOf, type ChecksWorkspace } from "./checks.ts";
import type { ReviewModules } from "./feature.ts";
import { changedContentAt, type Place } from "./notes.ts";
import type { ReviewedFile } from "./patch.ts";
import { sidesOf } from "./side.ts";
import { testFilesAmong } from "./test-files.ts";

export type ReviewWorkspace = ChecksWorkspace & ReviewModules;

export function* reviewOf(workspace: ReviewWorkspace, draft: Draft) {
  const sides = yield* sidesOf(workspace, draft);
  const changes = yield* workspace.changedFiles.of(draft);
  const { checks, warnings } = yield* checksOf(workspace, draft, sides);
  const testFiles = yield* testFilesAmong(workspace, changes, sides);
  function affects({ path, from = path }: ChangedFile): ReviewedFile["affects"] {
    if (path === CONFIG_FILE || from === CONFIG_FILE) return "targets";
    return testFiles.has(path) || testFiles.has(from) ? "tests" : undefined;
  }
  const tests = changes.filter((file) => affects(file) === "tests").map(({ path }) => path);

  // A file whose changes were all taken back is no longer among them.
  function contentAt(place: Place) {
    const side = place.side === "old" ? sides?.base : sides?.own;
    return changedContentAt(changes, place) ?? side?.sources.files.find(place.path);
  }
  const notes = yield* workspace.draftNotes.of(draft, contentAt);
  const hasMoved = draft.state === "submitted" && notes.findLast(({ kind }) => kind === "submitted")?.changed;
  const own = [
    hasMoved && "The draft has changed since it was submitted.",
    tests.length > 0 &&
      `It changes testbenches or what they use, and so what a pass means: ${listSome(tests, 8, 200)}.`,
    changes.some((file) => affects(file) === "targets") &&
      `It changes ${CONFIG_FILE}, which says what is run and what counts as a pass.`,
  ];
  return {
    changes,
    affects,
    checks,
    notes,
    warnings: [...own.filter((each) => typeof each === "string"), ...warnings],
  };
}
