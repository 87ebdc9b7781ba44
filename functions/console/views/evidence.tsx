// A draft's equivalence, coverage and area, as `drafts.review` gives them.
import type { Child } from "hono/jsx";
import type { Evidence } from "../../../shared/drafts/review/evidence.ts";
import { TOPIC_TITLES } from "../../../shared/drafts/review/information.ts";
import { Badge, type Tone } from "./badge.tsx";
import { visible } from "./visible.tsx";

function badgeOf({ topic, state }: Evidence): [string, Tone] | undefined {
  if (state === "good") return [topic === "coverage" ? "All reached" : "Proved", "success"];
  if (state === "stale") return ["Out of date", "warning"];
  return state === "missing" ? ["Not run", "neutral"] : undefined;
}

export function EvidenceList({
  evidence,
  actions,
}: {
  evidence: Evidence[];
  actions?: (entry: Evidence) => Child;
}) {
  return (
    <ul class="evidence">
      {evidence.map((entry) => {
        const badge = badgeOf(entry);
        return (
          <li class="prose">
            <strong>{TOPIC_TITLES[entry.topic]}</strong> {badge && <Badge tone={badge[1]}>{badge[0]}</Badge>}
            <p class="message">{visible(entry.text)}</p>
            {actions && <div class="actions">{actions(entry)}</div>}
          </li>
        );
      })}
    </ul>
  );
}
