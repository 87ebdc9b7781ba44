// The rows with their names, values and waves, under a ruler.
import { fill, html, svg } from "./dom.ts";
import { drawDifferences, drawLane, LANE_HEIGHT, type Scale } from "./lane.ts";
import { Layer } from "./layer.ts";
import { Ruler } from "./ruler.ts";
import type { State } from "./state.ts";
import { formatValue, kindOf } from "./values.ts";
import { leafOf, type Row, scopeOf } from "./view.ts";

const PIXELS_IN_COLUMN = 2;
const MAX_COLUMNS = 2000;

/** The scope that all rows lie in. The heading names it, so that the rows need not. */
function commonScope(rows: Row[]): string {
  let scope = scopeOf(rows[0]?.name ?? "");
  while (!rows.every(({ name }) => name.startsWith(scope))) scope = scopeOf(scope.slice(0, -1));
  return scope;
}

function rowElement(name: string, index: number, common: string) {
  const label = html(
    "span",
    { class: "wv-name", title: name },
    html("span", {}, html("bdi", {}, scopeOf(name).slice(common.length))),
    html("b", {}, leafOf(name)),
  );
  const [values, waves] = [html("span", { class: "wv-values" }), svg("svg", { "aria-hidden": "true" })];
  const element = html(
    "div",
    { class: "wv-row", role: "option", id: `wv-row-${index}` },
    label,
    values,
    waves,
  );
  return { name, element, values, waves };
}

export class Chart {
  readonly ruler: Ruler;
  readonly list = html("div", {
    class: "wv-rows",
    role: "listbox",
    tabindex: 0,
    "aria-label": "Waveforms",
    "aria-describedby": "wv-keys",
  });
  readonly element: HTMLElement;
  readonly rowHeight: number;
  readonly #title = html("span");
  readonly #empty = html("p", { class: "wv-empty" }, "Pick signals from the hierarchy to see them here.");
  readonly #state: State;
  /** For each run, its waves and its values at the cursor. */
  readonly #runs: { waves: Layer; values: Layer }[];
  readonly #differences: Layer | undefined;
  #rows: ReturnType<typeof rowElement>[] = [];
  #selected: Element | undefined;

  constructor(state: State, redraw: () => void) {
    this.#state = state;
    this.ruler = new Ruler(state);
    const { jobId, against } = state.view;
    const onLoad = (error: unknown) => (error ? state.report(error) : redraw());
    const layer = (id: string, other?: string) =>
      new Layer(state.tools, { jobId: id, against: other }, onLoad);
    this.#runs = (against ? [jobId, against] : [jobId]).map((id) => ({
      waves: layer(id),
      values: layer(id),
    }));
    this.#differences = against ? layer(jobId, against) : undefined;
    this.rowHeight = LANE_HEIGHT * this.#runs.length + 1;
    const heading = html(
      "div",
      { class: "wv-heading" },
      this.#title,
      against
        ? html("span", { class: "wv-legend" }, html("span", {}, "This run"), html("span", {}, "Other run"))
        : html("span", {}, "Value"),
      this.ruler.labels,
    );
    this.element = html(
      "div",
      { class: "wv-chart" },
      this.ruler.grid,
      heading,
      this.list,
      this.#empty,
      this.ruler.lines,
    );
    this.element.style.setProperty("--wv-row", `${this.rowHeight}px`);
    this.list.addEventListener("scroll", () => {
      const top = Math.round(this.list.scrollTop / this.rowHeight) || undefined;
      if (top === state.view.top) redraw();
      else state.update({ top }, state.message);
    });
  }

  get scale(): Scale {
    const { from, to } = this.#state.view;
    return { from, to, width: Math.max(this.ruler.labels.clientWidth, 1) };
  }

  get isLoading() {
    return (
      this.#runs.some(({ waves, values }) => waves.isLoading || values.isLoading) ||
      !!this.#differences?.isLoading
    );
  }

  /** The times at which a row is seen to change. */
  edgesOf(name: string): number[] {
    const entries = this.#runs.flatMap(({ waves }) => waves.current(name)?.entries ?? []);
    return entries.flatMap(([time, value, until]) => (value === null ? [] : [time, until ?? time]));
  }

  /** A row's value at the cursor in each run. It is undefined until it has come. */
  valuesOf({ name, radix }: Row) {
    return this.#runs.map(({ values }) => {
      const picture = values.current(name);
      if (!picture) return undefined;
      const value = picture.entries.at(-1)?.[1] ?? null;
      return {
        kind: kindOf(value),
        text: picture.problem ? "absent" : formatValue(value, picture.width, radix),
        value,
      };
    });
  }

  draw() {
    const { rows, from, to, cursor, top = 0 } = this.#state.view;
    const isOpening = this.#title.textContent === "" && this.#state.view.top !== undefined;
    this.#arrangeRows();
    if (isOpening) this.list.scrollTop = top * this.rowHeight;
    const { scale, list, rowHeight } = this;
    const first = Math.floor(list.scrollTop / rowHeight);
    const end = Math.ceil((list.scrollTop + list.clientHeight) / rowHeight);
    const names = rows.slice(first, end).map(({ name }) => name);
    const frame = { from, to, columns: Math.min(Math.ceil(scale.width / PIXELS_IN_COLUMN), MAX_COLUMNS) };
    const { selectedRow } = this.#state;
    const valued = selectedRow && !names.includes(selectedRow.name) ? [...names, selectedRow.name] : names;
    for (const { waves, values } of this.#runs) {
      waves.want(names, frame);
      values.want(valued, { from: cursor, to: cursor, columns: 1 });
    }
    this.#differences?.want(names, frame);
    for (const [index, row] of rows.entries())
      this.#drawRow(index, index >= first && index < end && row, scale);
    this.ruler.draw(scale);
  }

  #arrangeRows() {
    const { rows, selected } = this.#state.view;
    if (
      rows.length !== this.#rows.length ||
      rows.some(({ name }, index) => name !== this.#rows[index]?.name)
    ) {
      const common = commonScope(rows);
      this.#title.textContent = this.#title.title = common.slice(0, -1) || "Signal";
      this.#rows = rows.map(({ name }, index) => rowElement(name, index, common));
      const longest = Math.max(0, ...rows.map(({ name }) => name.length - common.length));
      this.element.style.setProperty("--wv-letters", String(longest));
      this.list.replaceChildren(...this.#rows.map(({ element }) => element));
    }
    this.element.classList.toggle(
      "wv-wide",
      rows.some(({ radix }) => radix === "binary" || radix === "ascii"),
    );
    this.#empty.hidden = rows.length > 0;
    const index = this.#rows.findIndex(({ name }) => name === selected);
    const chosen = this.#rows[index]?.element;
    if (chosen === this.#selected) return;
    this.#selected?.removeAttribute("aria-selected");
    this.#selected = chosen;
    fill(this.list, { "aria-activedescendant": chosen?.id });
    if (!chosen) return;
    chosen.setAttribute("aria-selected", "true");
    // `scrollIntoView` would move the page as well.
    const top = index * this.rowHeight;
    this.list.scrollTop = Math.min(
      Math.max(this.list.scrollTop, top + this.rowHeight - this.list.clientHeight),
      top,
    );
  }

  /** A row that is out of sight is emptied. */
  #drawRow(index: number, row: Row | false, scale: Scale) {
    const parts = this.#rows[index];
    if (!parts) return;
    if (!row) {
      parts.waves.replaceChildren();
      parts.values.replaceChildren();
      return;
    }
    const differences = this.#differences?.latest(row.name);
    const lanes = this.#runs.map(({ waves }, run) => {
      const picture = waves.latest(row.name);
      const attributes = {
        class: run > 0 ? "wv-other" : "wv-own",
        transform: `translate(0 ${run * LANE_HEIGHT})`,
      };
      return svg("g", attributes, ...(picture ? drawLane(picture, scale, row.radix) : []));
    });
    parts.waves.replaceChildren(...(differences ? drawDifferences(differences, scale) : []), ...lanes);
    const values = this.valuesOf(row);
    const [own, other] = values;
    const differs = own?.value && other?.value && own.value !== other.value;
    const cells = values.map((each, run) =>
      html(
        "span",
        { class: `wv-${differs && run === 0 ? "wrong" : each?.kind}`, title: each?.text },
        run > 0 && html("span", { class: "wv-unseen" }, differs ? " differs from " : " other run "),
        each?.text ?? "…",
      ),
    );
    parts.values.replaceChildren(...cells);
  }
}
