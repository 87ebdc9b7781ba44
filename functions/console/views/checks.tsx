// A draft's checks, as `drafts.review` gives them.
import type { Child } from "hono/jsx";
import { counted, formatCount } from "../../../shared/base/words.ts";
import type { DraftCheck } from "../../../shared/drafts/review/checks.ts";
import type { CheckSection } from "../../../shared/drafts/review/details.ts";
import { isInformation } from "../../../shared/drafts/review/information.ts";
import { Badge, ResultBadge } from "./badge.tsx";
import { visible } from "./visible.tsx";

/** With more checks than this, those that passed before and after are folded. */
const MAX_UNFOLDED = 4;

const LABELS = {
  failed: "did not pass",
  unclear: "without a verdict",
  not_run: "not run",
  pending: "under way",
  passed: "passed",
};

/** A result that is out of date counts as nothing else. */
export function tallyOfChecks(checks: DraftCheck[]): string {
  const groups = Map.groupBy(checks, (check) => {
    const { current, outcome, skipped } = check;
    if (!current) return "out of date";
    if (isInformation(check)) return "not equivalent";
    return outcome === "passed" && skipped ? "passed in part" : LABELS[outcome];
  });
  return (
    [...groups].map(([label, { length }]) => `${formatCount(length)} ${label}`).join(", ") || "None has run"
  );
}

export const isCleanPass = ({ outcome, current, skipped }: DraftCheck): boolean =>
  outcome === "passed" && current && !skipped;

const Details = ({ title, note, rows = [], names = [] }: CheckSection) => (
  <div class="hint">
    <strong>{title}.</strong> {note} {names.length > 0 && <code>{names.join(", ")}</code>}
    {rows.map((row) => (
      <p>{row.join(": ")}</p>
    ))}
  </div>
);

interface ChecksProps<Check> {
  checks: Check[];
  /** Links and buttons for a check, where there is a place for them to lead. */
  actions?: (check: Check) => Child;
  /** Keeps a check in sight that would otherwise be folded. */
  isNotable?: (check: Check) => boolean;
}

function Checks<Check extends DraftCheck>({ checks, actions }: ChecksProps<Check>) {
  return (
    <ul class="checks">
      {checks.map((check) => (
        <li>
          <div class="prose">
            <strong>{visible(check.target)}</strong> {check.custom && <Badge>Not a target</Badge>}{" "}
            {!check.current && <Badge tone="warning">Out of date</Badge>}
            <p class="message hint">{check.summary}</p>
            {check.details?.map(Details)}
            {actions && <div class="actions">{actions(check)}</div>}
          </div>
          <dl>
            <dt>Before</dt>
            <dd>
              {check.before ? (
                <ResultBadge outcome={check.before} isOld={check.before === "passed"} />
              ) : (
                <span class="muted">Unknown</span>
              )}
            </dd>
            <dt>After</dt>
            <dd>
              {isInformation(check) ? (
                <Badge tone={check.current ? "info" : "neutral"}>Not equivalent</Badge>
              ) : (
                <ResultBadge outcome={check.outcome} skipped={check.skipped} isOld={!check.current} />
              )}
            </dd>
          </dl>
        </li>
      ))}
    </ul>
  );
}

export function CheckList<Check extends DraftCheck>({ checks, actions, isNotable }: ChecksProps<Check>) {
  const isQuiet = (check: Check) =>
    checks.length > MAX_UNFOLDED && isCleanPass(check) && check.before === "passed" && !isNotable?.(check);
  const { quiet = [], notable = [] } = Object.groupBy(checks, (check) =>
    isQuiet(check) ? "quiet" : "notable",
  );
  return (
    <>
      {notable.length > 0 && <Checks checks={notable} actions={actions} />}
      {quiet.length > 0 && (
        <details>
          <summary>{counted(quiet.length, "check")} that passed before and after</summary>
          <Checks checks={quiet} actions={actions} />
        </details>
      )}
    </>
  );
}

export function ReviewWarnings({ warnings }: { warnings: string[] }) {
  if (warnings.length === 0) return null;
  return (
    <div class="notice tone-warning prose" role="status">
      <strong>Before you trust the checks</strong>
      <ul>
        {warnings.map((warning) => (
          <li>{visible(warning)}</li>
        ))}
      </ul>
    </div>
  );
}
