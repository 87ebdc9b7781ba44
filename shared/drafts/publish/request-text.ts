// The title and the Markdown of a draft's pull or merge request. Whatever a user wrote stays text in it.
import { clip, counted } from "../../base/text.ts";
import type { RequestText } from "../../providers/pull-requests.ts";
import type { DraftCheck } from "../review/checks.ts";
import type { Evidence } from "../review/evidence.ts";
import { isInformation, TOPIC_TITLES } from "../review/information.ts";
import type { Draft } from "../store/draft.ts";

/** GitLab takes 255 characters of title, and GitHub 65,536 of text. The four lengths together stay below that. */
const MAX_TITLE_LENGTH = 250;
const MAX_LIST_LENGTH = 13_000;
const MAX_BODY_LENGTH = 24_000;

const LABELS: Record<DraftCheck["outcome"], string> = {
  passed: "passed",
  failed: "did not pass",
  unclear: "no verdict",
  not_run: "not run",
  pending: "still running",
};

export interface Described {
  draft: Pick<Draft, "name" | "title" | "body" | "version">;
  /** Its review page. */
  url: string;
  checks: DraftCheck[];
  evidence?: Evidence[];
  warnings: string[];
}

const oneLine = (text: string) =>
  text.replaceAll(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu, " ").trim();

/** Nothing in a code span is Markdown, a mention or a reference. A backtick would end it, so its look-alike stands in. */
const code = (text: string, length: number) =>
  `\`${oneLine(clip(text, length)).replaceAll("`", "ˋ") || " "}\``;

/** A zero-width space parts a mention, also one that is written as an HTML entity. */
const withoutMentions = (text: string) => text.replaceAll(/@(?![\s(*])|&(?=#|commat;)/g, "$&\u200b");

export function requestText({ draft, url, checks, evidence = [], warnings }: Described): RequestText {
  const cautions = list(
    warnings.map((warning) => `- ⚠️ ${code(warning, 1500)}`),
    "more warning",
  );
  // The author's text comes last, where an unclosed comment or fence in it cannot hide the checks.
  const parts = [
    `The draft \`${draft.name}\` at version \`${draft.version.slice(0, 12)}\`. [Review it in Bondpad](${url}), where the checks ran. Publishing it again replaces this text.`,
    ...(warnings.length > 0 ? ["### Before you merge", cautions] : []),
    ...(checks.length > 0 ? ["### Checks", list(checks.map(checkLine), "more check")] : []),
    ...(evidence.length > 0
      ? ["### Equivalence, coverage and area", list(evidence.map(evidenceLine), "more line")]
      : []),
    ...(draft.body?.trim() ? ["### From its author", quoted(draft.body.trim())] : []),
  ];
  const title = withoutMentions(oneLine(draft.title ?? "")) || draft.name;
  return { title: clip(title, MAX_TITLE_LENGTH), body: parts.join("\n\n") };
}

const MARKS: Record<Evidence["state"], string> = {
  good: "✅",
  note: "ℹ️",
  open: "⚠️",
  stale: "⚠️",
  missing: "➖",
};

const evidenceLine = ({ topic, state, text }: Evidence) =>
  `- ${MARKS[state]} ${TOPIC_TITLES[topic]}: ${code(text, 1500)}`;

function checkLine(check: DraftCheck): string {
  const { target, outcome, before, current, summary, skipped, custom } = check;
  const [failure, label] = isInformation(check) ? ["ℹ️", "not equivalent"] : ["❌", LABELS[outcome]];
  const isClean = outcome === "passed" && current && !skipped;
  const mark = isClean ? "✅" : outcome === "failed" ? failure : "⚠️";
  const words = [
    current ? label : `**out of date** (${label} on an earlier version)`,
    skipped && `${skipped} skipped`,
    custom && "not a target's own job",
    before && `before the draft: ${LABELS[before]}`,
    !isClean && summary && code(summary, 400),
  ];
  return `- ${mark} ${code(target, 200)} ${words.filter(Boolean).join(" · ")}`;
}

function list(lines: string[], noun: string): string {
  let length = 0;
  const shown = lines.filter((line) => (length += line.length + 1) <= MAX_LIST_LENGTH);
  const rest = lines.length - shown.length;
  return [...shown, ...(rest > 0 ? [`- And ${counted(rest, noun)}, which Bondpad lists.`] : [])].join("\n");
}

/** GitLab runs a line that begins with a slash as a quick action. In a quotation, no line does. */
function quoted(body: string): string {
  const whole = `> ${withoutMentions(body).replaceAll(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/g, "\n> ")}`;
  if (whole.length <= MAX_BODY_LENGTH) return whole;
  return `This is cut short. Bondpad shows all of it.\n\n${clip(whole, MAX_BODY_LENGTH)}`;
}
