// The life of every view: it opens on a model's tool call, keeps asking while it is in sight, and is cleared when refused.
import { button, type Child, fill, html, messageOf } from "../dom.ts";
import { isObject, on } from "./channel.ts";
import { connect, modeButton } from "./host.ts";
import { type Fields, fieldsOf, Session } from "./session.ts";

const PAUSES = { live: 5000, settled: 60_000 };

/**
 * The model's call. A client stores it with the conversation, where no guard reaches it, so a view takes only
 * IDs and versions from it, and asks for all that it shows.
 */
export interface Call {
  args: Fields;
  result: Fields;
}

/** Asks again, draws what has changed, and says whether more is soon to come. */
export type Refresh = () => Promise<keyof typeof PAUSES>;

interface ChatView {
  /** What it shows, such as "the hierarchy". */
  subject: string;
  open: (session: Session, call: Call) => Refresh;
}

/** Gives a test of whether a result differs from the one before. */
export function changes(): (result: unknown) => boolean {
  let last: string | undefined;
  return (result) => last !== (last = JSON.stringify(result));
}

const main = html("main");
const show = (...children: Child[]) => fill(main, {}, children);
const remark = (text: string) => show(html("p", { class: "muted", role: "status" }, text));

let isOnScreen = true;
let wake = () => {};

/** A long conversation holds many views, and only those in sight should call. */
async function untilInSight() {
  while (!isOnScreen || document.hidden) await new Promise<void>((resolve) => (wake = resolve));
}

async function follow(session: Session, refresh: Refresh) {
  for (await untilInSight(); session.isOpen; await untilInSight()) {
    const pause = PAUSES[await refresh()];
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

export function startView({ subject, open }: ChatView): void {
  let args: Fields = {};
  let session: Session | undefined;

  function begin(call: Call) {
    const own = new Session(call.result.projectId, (reason) =>
      show(
        html(
          "div",
          { class: "notice tone-warning", role: "alert" },
          html("strong", {}, `Bondpad cannot show ${subject} now`),
          html("p", {}, reason),
          html(
            "div",
            {},
            button({}, () => begin(call), "Try again"),
          ),
        ),
      ),
    );
    session = own;
    own.element.append(html("p", { class: "muted", role: "status" }, `Loading ${subject}…`));
    show(modeButton, own.element);
    follow(own, open(own, call)).catch((error: unknown) => own.end(messageOf(error)));
  }

  function receive(result: unknown) {
    session?.end("");
    try {
      const call = { args, result: fieldsOf(result) };
      // A model that reads five pages must not fill the chat with five copies.
      if (Number(call.result.offset) > 0)
        show(button({ class: "fold" }, () => begin(call), `Show ${subject}`));
      else begin(call);
    } catch {
      // The stored error may quote the project, and the model has it already.
      remark("This call failed, so there is nothing to show.");
    }
  }

  on("ui/notifications/tool-input", (params) => {
    if (isObject(params) && isObject(params.arguments)) args = params.arguments;
  });
  on("ui/notifications/tool-result", receive);
  on("ui/notifications/tool-cancelled", () => remark("This call was cancelled."));
  on("ui/resource-teardown", () => session?.end("The chat client has closed this view."));

  new IntersectionObserver((entries) => {
    isOnScreen = entries.at(-1)?.isIntersecting ?? true;
    wake();
  }).observe(main);
  document.addEventListener("visibilitychange", () => wake());
  document.body.append(main);
  remark(`Waiting for ${subject}…`);
  connect().catch((error: unknown) => remark(`The chat client did not open this view. ${messageOf(error)}`));
}
