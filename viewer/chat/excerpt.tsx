// Some lines of a log or a file, which a view shows on request.
import { render } from "hono/jsx/dom";
import { visible } from "../../functions/console/views/visible.tsx";
import { html, messageOf } from "../dom.ts";

export interface Lines {
  lines: { line: number; text: string; isMarked?: boolean }[];
  note?: string;
}

export class Excerpt {
  readonly element = html("section", { class: "panel excerpt-panel", hidden: "", tabindex: -1 });
  #asked = 0;

  async show(title: string, loading: Promise<Lines>) {
    const own = ++this.#asked;
    const { lines, note } = await loading.catch((error: unknown): Lines => ({
      lines: [],
      note: messageOf(error),
    }));
    if (own !== this.#asked) return;
    render(
      <>
        <header>
          <strong>{visible(title)}</strong>
          <button type="button" class="button" onClick={() => (this.element.hidden = true)}>
            Close
          </button>
        </header>
        {note && <p>{note}</p>}
        {lines.length > 0 && (
          <div class="scroller" tabindex={0}>
            <div class="source log">
              {lines.map(({ line, text, isMarked }) => (
                <div class={isMarked ? "marked" : undefined}>
                  <a>{line}</a>
                  <code>{visible(text)}</code>
                </div>
              ))}
            </div>
          </div>
        )}
      </>,
      this.element,
    );
    this.element.hidden = false;
    this.element.focus();
  }
}
