// The view of `sources.hierarchy`.
import { render } from "hono/jsx/dom";
import { Notice } from "../../functions/console/views/boxes.tsx";
import { Design, type Drawn } from "../../functions/console/views/design.tsx";
import { html, messageOf } from "../dom.ts";
import { Excerpt, type Lines } from "./excerpt.tsx";
import { changes, type Refresh, startView } from "./frame.ts";
import type { Fields, Session } from "./session.ts";

const [LINES_BEFORE, LINES_AFTER] = [3, 14];

const narrow = matchMedia("(width < 560px)");

type Page = Drawn & { nextOffset: number | null; snapshotSha256: string };
type Viewed = { files: { text?: string; note?: string; error?: { message: string } }[] };

async function linesAround(session: Session, from: Fields, path: string, marked: number): Promise<Lines> {
  const range = { path, startLine: Math.max(marked - LINES_BEFORE, 1), endLine: marked + LINES_AFTER };
  const { files } = await session.call<Viewed>("workspace.files.view", { ...from, files: [range] });
  const { text = "", note, error } = files[0] ?? {};
  const lines = text.split("\n").flatMap((numbered) => {
    const [, number, rest = ""] = /^(\d+)\t(.*?)\r?$/s.exec(numbered) ?? [];
    return number ? [{ line: Number(number), text: rest, isMarked: Number(number) === marked }] : [];
  });
  return { lines, note: error?.message ?? note };
}

/** The drawing's links lead nowhere. The view reads a clicked one, and does what it says. */
const link = (fields: Record<string, string>) => `#${new URLSearchParams(fields)}`;

startView({
  subject: "the hierarchy",
  open(session, { args: { root: firstRoot, glob, includeTestbenches, draft, ref }, result }) {
    const [drawing, excerpt, isNew] = [html("div", { class: "stack" }), new Excerpt(), changes()];
    let chosenRoot: string | undefined;

    const refresh: Refresh = async () => {
      const root = chosenRoot;
      const args = { root: root ?? firstRoot, glob, includeTestbenches, draft, ref };
      const first = await session.call<Page>("sources.hierarchy", args);
      if (root !== chosenRoot || !isNew([root, narrow.matches, first])) return "settled";
      const entries = (await session.pages("sources.hierarchy", args, first)).flatMap((page) => page.entries);
      if (root !== chosenRoot) return "settled";
      render(
        <>
          <div class="heading actions">
            <h1>Hierarchy{typeof draft === "string" && draft && ` in draft ${draft}`}</h1>
            {root && <a href="#">Back to the first root</a>}
          </div>
          {!root && first.snapshotSha256 !== result.snapshotSha256 && (
            <Notice>The design has changed since this message. It is shown as it is now.</Notice>
          )}
          <Design
            design={{ ...first, entries }}
            isIndented={narrow.matches}
            fileUrl={(path, line = 1) => link({ path, line: String(line) })}
            rootUrl={(module) => link({ root: module })}
          />
        </>,
        drawing,
      );
      if (!drawing.isConnected) session.element.replaceChildren(drawing, excerpt.element);
      return "settled";
    };

    const redraw = () => void refresh().catch((error: unknown) => session.end(messageOf(error)));
    drawing.addEventListener("click", (event) => {
      const href = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
      if (!href) return;
      event.preventDefault();
      const { path, line, root } = Object.fromEntries(new URLSearchParams(href.slice(1)));
      if (path)
        return void excerpt.show(`${path}:${line}`, linesAround(session, { draft, ref }, path, Number(line)));
      chosenRoot = root;
      redraw();
    });
    narrow.addEventListener("change", redraw);
    return refresh;
  },
});
