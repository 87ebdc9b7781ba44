// A submitted draft, as Slack shows it.
import { z } from "zod";
import { counted } from "../base/text.ts";
import { type DraftCheck, draftCheck } from "../drafts/review/checks.ts";
import { isInformation } from "../drafts/review/information.ts";
import { draftState } from "../drafts/store/draft.ts";
import type { JobOutcome } from "../jobs/outcome.ts";
import { outcomeLabel } from "./findings.ts";
import { code, join, link, type Markup, markup, plain } from "./markup.ts";
import type { SlackView } from "./message.ts";

const MAX_CHECKS_SHOWN = 10;

export const submittedDraft = z.object({
  draft: z.string(),
  state: draftState,
  title: z.string().nullable(),
  author: z.string(),
  url: z.string(),
  checks: z.array(draftCheck),
  warnings: z.array(z.string()),
});

function checkLine(check: DraftCheck): Markup {
  const { target, outcome, current, summary, skipped = 0 } = check;
  const ended = (how: JobOutcome): [Markup, string] =>
    isInformation(check) ? [markup`:information_source:`, "Not equivalent"] : outcomeLabel(how, skipped);
  const [mark, label] = outcome === "pending" ? [markup`:hourglass:`, "Still running"] : ended(outcome);
  if (!current)
    return markup`:warning: ${code(target)} Out of date (${label.toLowerCase()} on an earlier version)`;
  return join([
    markup`${mark} ${code(target)} ${label}`,
    outcome !== "passed" && summary && plain(summary, 200),
  ]);
}

export function draftView(slug: string, submitted: z.output<typeof submittedDraft>): SlackView {
  const { draft, state, title, author, url, checks, warnings } = submitted;
  const running = checks.filter(({ outcome }) => outcome === "pending").length;
  return {
    title: join([
      markup`*${slug}*`,
      markup`${code(draft)} by ${plain(author, 80)} was submitted: ${plain(title ?? draft)}`,
      state !== "submitted" && `it has been ${state === "open" ? "returned" : state} since`,
    ]),
    // The warnings come first, since a message that is too long loses its end.
    body: [
      ...(running > 0
        ? [
            markup`:hourglass: ${counted(running, "check")} still running. The review page will have the outcome.`,
          ]
        : []),
      ...warnings.map((warning) => markup`:warning: ${warning}`),
      ...checks.slice(0, MAX_CHECKS_SHOWN).map(checkLine),
    ],
    footer: join([
      checks.length > MAX_CHECKS_SHOWN &&
        `The first ${MAX_CHECKS_SHOWN} of ${checks.length} checks, failures first`,
      link(url, "Review it"),
    ]),
  };
}
