// Which lines of a job's sources have changed, so that its coverage can list them first.
import { CallError } from "../base/errors.ts";
import { KiB } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import { takeFitting, wireCost } from "../base/response-budget.ts";
import { clip } from "../base/text.ts";
import { changedCodeLines } from "../coverage/changed-lines.ts";
import { type LineRange, rangesOf } from "../coverage/lines.ts";
import {
  type ChosenSources,
  chosenSources,
  comparedWith,
  type WithDrafts,
} from "../drafts/store/chosen-files.ts";
import type { FileEntry } from "../files/files.ts";
import { MAX_TEXT_BYTES } from "../files/size-rules.ts";
import type { Sources } from "../sources/design-files.ts";
import { isRtlFile } from "../sources/source-text.ts";
import type { Design } from "./protocol/plan.ts";
import { skipping, someOf } from "./protocol/skipped.ts";

/** They are part of the plan, which must fit in one stored row. */
const BUDGET = 512 * KiB;

/** Without `against`, they are those since a draft's base, or else since `HEAD` if there is one. */
export function* addChangedLines(
  workspace: WithDrafts & Sources,
  own: ChosenSources,
  { design, files, against }: { design: Design; files: FileEntry[]; against?: string },
): Work<void> {
  const choice = comparedWith(own.draft?.name, against) ?? { ref: "HEAD" };
  const since = choice.draft === undefined ? clip(choice.ref ?? "") : "the draft's base";
  let other: ChosenSources;
  try {
    other = yield* chosenSources(workspace, choice);
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    if (against === undefined) return;
    throw new CallError(
      error.failure.code,
      `Cannot compare with ${since}. ${error.message}`,
      error.failure.details,
    );
  }
  const compiled = new Set(design.sources);
  const [ranges, left]: [LineRange[], string[]] = [[], []];
  let room = BUDGET;
  for (const file of files.filter(({ path }) => compiled.has(path) || isRtlFile(path))) {
    yield;
    const before = other.files.find(file.path);
    if (before?.version === file.version) continue;
    if (room <= 0 || Math.max(file.byteLength, before?.byteLength ?? 0) > MAX_TEXT_BYTES) {
      left.push(file.path);
      continue;
    }
    const lines = yield* changedCodeLines(before && other.files.bytes(before), own.files.bytes(file));
    const { taken, more } = takeFitting(rangesOf(file.path, lines), Infinity, room);
    for (const range of taken) ranges.push(range);
    room -= wireCost(taken);
    if (more) left.push(file.path);
  }
  design.changedLines = { since, ranges };
  const why =
    "A file is over 1 MiB, or there are too many changes. These lines are measured, and listed as if unchanged.";
  if (left.length > 0) design.skipped.push(skipping(`which lines have changed in ${someOf(left)}`, why));
}
