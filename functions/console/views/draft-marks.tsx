// The badges and counts of a draft and of its files.
import { formatCount } from "../../../shared/base/words.ts";
import type { ReviewedFile } from "../../../shared/drafts/review/patch.ts";
import type { DraftState } from "../../../shared/drafts/store/draft.ts";
import { Badge, type Tone } from "./badge.tsx";

export const STATES: Record<DraftState, [string, Tone]> = {
  submitted: ["Waiting for review", "info"],
  open: ["In progress", "neutral"],
  merged: ["Merged", "success"],
  discarded: ["Discarded", "danger"],
};

export const StateBadge = ({ state }: { state: DraftState }) => (
  <Badge tone={STATES[state][1]}>{STATES[state][0]}</Badge>
);

export const Counts = ({ added, removed = 0 }: Pick<ReviewedFile, "added" | "removed">) =>
  added === undefined ? null : (
    <span class="nowrap">
      <span class="more">+{formatCount(added)}</span> <span class="fewer">−{formatCount(removed)}</span>
    </span>
  );

export const Affects = ({ affects }: ReviewedFile) =>
  affects ? (
    <Badge tone="warning">{affects === "tests" ? "Changes a test" : "Changes the targets"}</Badge>
  ) : null;
