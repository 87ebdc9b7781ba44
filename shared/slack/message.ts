// From what a command has to show to a message within Block Kit's limits.
import { z } from "zod";
import { uuid } from "../base/fields.ts";
import { join, markup, type Markup, pack } from "./markup.ts";

/** Slack refuses blocks of about 13,000 characters. */
const MAX_BLOCKS_LENGTH = 12_000;
const MAX_VALUE_LENGTH = 2000;

const position = z.union([z.string(), z.int()]);
export type PagePosition = z.output<typeof position>;

/** What a button runs again. It grants nothing: the call is made as whoever presses it. */
export const rerun = z.object({
  text: z.string(),
  projectId: uuid.optional(),
  /** Where the pages after the first began, up to the one to show. */
  trail: z.array(position),
});
export type Rerun = z.output<typeof rerun>;

export interface SlackButton {
  action: "previous" | "next" | "share" | "confirm";
  label: string;
  value: object;
}

export interface SlackView {
  title: Markup;
  /** Each piece is at most a section long. */
  body?: Markup[];
  footer?: Markup;
  /** Where the next page begins. */
  next?: PagePosition | null;
  buttons?: SlackButton[];
}

export type Message = ReturnType<typeof toMessage>;

/** Without `verbatim`, Slack makes links and mentions of bare URLs and @names. */
const mrkdwn = ({ text }: Markup) => ({ type: "mrkdwn", text, verbatim: true });

/** `summary` is for notifications. Slack parses it for links, so it holds no project text. */
export function toMessage({ title, body = [], footer, buttons = [] }: SlackView, summary = "Bondpad") {
  const usable = buttons.filter(({ value }) => fits(value));
  const elements = usable.map(({ action, label, value }) => ({
    type: "button",
    action_id: action,
    text: { type: "plain_text", text: label },
    value: JSON.stringify(value),
    ...(action === "confirm" && { style: "primary" }),
  }));
  for (let shown = body; ; shown = shown.slice(0, -1)) {
    const leftOut = shown.length < body.length || usable.length < buttons.length;
    const note = join([
      footer,
      leftOut && "Cut to fit Slack. The console shows the rest.",
      !leftOut && [title, ...shown].some(({ cut }) => cut) && "Long lines are cut to fit.",
    ]);
    const blocks = [
      ...[title, ...pack(shown)].map((text) => ({ type: "section", text: mrkdwn(text) })),
      ...(note.text ? [{ type: "context", elements: [mrkdwn(note)] }] : []),
      ...(elements.length > 0 ? [{ type: "actions", elements }] : []),
    ];
    if (shown.length === 0 || JSON.stringify(blocks).length <= MAX_BLOCKS_LENGTH)
      return { text: summary, blocks, unfurl_links: false, unfurl_media: false };
  }
}

const fits = (value: object) => JSON.stringify(value).length <= MAX_VALUE_LENGTH;

/** A button's value for a page. It leaves out the earliest pages if they do not all fit. */
function upTo(shown: Rerun, trail: PagePosition[]): Rerun {
  const value = { ...shown, trail };
  return fits(value) || trail.length <= 1 ? value : upTo(shown, trail.slice(1));
}

/** Adds the buttons that page through a view and share it. */
export function withPaging(view: SlackView, shown: Rerun): SlackView {
  const { trail } = shown;
  const buttons: SlackButton[] = [];
  if (trail.length > 0)
    buttons.push({ action: "previous", label: "Previous", value: upTo(shown, trail.slice(0, -1)) });
  if (view.next) buttons.push({ action: "next", label: "Next", value: upTo(shown, [...trail, view.next]) });
  buttons.push({ action: "share", label: "Share with channel", value: upTo(shown, trail.slice(-1)) });
  return { ...view, buttons };
}

export const sharedBy = (view: SlackView, userId: string): SlackView => ({
  ...view,
  footer: join([markup`Shared by <@${userId}>`, view.footer]),
});
