// Slack's mrkdwn. A plain string is always escaped and bounded; only a `Markup` passes as it is.
import { head } from "../base/text.ts";

export interface Markup {
  text: string;
  /** Some of the text in it was left out. */
  cut: boolean;
}

export type Part = Markup | string | number;

const MAX_SECTION_LENGTH = 3000;
const MAX_TEXT_LENGTH = 400;
const MAX_LABEL_LENGTH = 120;
const MAX_URL_LENGTH = 320;

/** Slack reads every mention and link from `<…>`. The limit holds for the escaped text. */
export function plain(text: string, limit = MAX_TEXT_LENGTH): Markup {
  const escaped = head(text, limit + 2)
    .replaceAll(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, " ")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    // mrkdwn cannot escape a fence, so a zero-width space parts it.
    .replaceAll(/`(?=`)/g, "`\u200b");
  if (escaped.length <= limit) return { text: escaped, cut: false };
  return { text: `${head(escaped, limit).replace(/&\w*$/, "")}…`, cut: true };
}

const markupOf = (part: Part): Markup => (typeof part === "object" ? part : plain(String(part)));

/** Not named `md`: the formatter would rewrite its templates as Markdown. */
export function markup(template: TemplateStringsArray, ...parts: Part[]): Markup {
  const marked = parts.map(markupOf);
  return {
    text: template.map((literal, index) => literal + (marked[index]?.text ?? "")).join(""),
    cut: marked.some(({ cut }) => cut),
  };
}

/** Leaves out what is false or absent. */
export function join(parts: (Part | false | null | undefined)[], separator = " · "): Markup {
  const marked = parts.flatMap((part) => (part ? [markupOf(part)] : []));
  return { text: marked.map(({ text }) => text).join(separator), cut: marked.some(({ cut }) => cut) };
}

/** A backtick would end the span, so its look-alike stands in. */
export const code = (text: string, limit = MAX_LABEL_LENGTH): Markup =>
  markup`\`${plain(text.replaceAll("`", "ˋ"), limit)}\``;

/** A link to one of Bondpad's own URLs. If the URL is too long for a list, only the label is shown. */
export function link(url: string, label: string): Markup {
  const shown = plain(label, MAX_LABEL_LENGTH);
  const target = plain(url, MAX_URL_LENGTH);
  return target.cut ? shown : markup`<${target}|${shown}>`;
}

export const codeLine = (line: string): Markup => plain(line.replaceAll("\t", "    "));

/** As few runs of whole lines as fit a section each, with room for a fence. */
export function pack(lines: Markup[]): Markup[] {
  const runs: Markup[] = [];
  for (const line of lines) {
    const last = runs.at(-1);
    if (last && last.text.length + line.text.length < MAX_SECTION_LENGTH - 10)
      runs[runs.length - 1] = join([last, line], "\n");
    else runs.push(line);
  }
  return runs;
}

export const codeBlocks = (lines: Markup[]): Markup[] =>
  pack(lines).map((run) => markup`\`\`\`\n${run}\n\`\`\``);

const PAGE_LENGTH = 5000;

/** The first lines, and as many more as make a page. */
export function firstPage(lines: Markup[]): Markup[] {
  let length = 0;
  return lines.filter(({ text }, index) => (length += text.length + 1) <= PAGE_LENGTH || index === 0);
}
