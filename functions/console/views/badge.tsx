import type { PropsWithChildren } from "hono/jsx";
import type { JobOutcome } from "../../../shared/jobs/outcome.ts";

export type Tone = "neutral" | "info" | "success" | "warning" | "danger";

export function Badge({ tone = "neutral", children }: PropsWithChildren<{ tone?: Tone }>) {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}

const OUTCOME_BADGES: Record<JobOutcome, [string, Tone]> = {
  passed: ["Passed", "success"],
  failed: ["Did not pass", "danger"],
  unclear: ["No verdict", "warning"],
  not_run: ["Not run", "warning"],
};

/** Only a pass that left nothing out is green. */
export const outcomeBadge = (outcome: JobOutcome, skipped: number): [string, Tone] =>
  outcome === "passed" && skipped > 0 ? [`Passed, ${skipped} skipped`, "warning"] : OUTCOME_BADGES[outcome];

/** A result of files that have changed since has no colour. */
export function ResultBadge(props: { outcome: JobOutcome | "pending"; skipped?: number; isOld?: boolean }) {
  const { outcome, skipped = 0, isOld } = props;
  if (outcome === "pending") return <Badge tone="info">Under way</Badge>;
  const [label, tone] = outcomeBadge(outcome, skipped);
  return <Badge tone={isOld ? "neutral" : tone}>{label}</Badge>;
}
