// The hierarchy to pick signals from. A scope's content is loaded when it is opened.
import { button, fill, html, icon, iconButton } from "./dom.ts";
import type { State } from "./state.ts";
import type { Listing } from "./tools.ts";
import { byName, leafOf, MAX_ROWS, scopeOf } from "./view.ts";

const TYPING_PAUSE = 150;

type Query = { scope: string } | { match: string };

export class Picker {
  readonly element: HTMLElement;
  readonly #state: State;
  readonly #tree = html("ul");
  readonly #body = html("div", { class: "wv-tree" }, this.#tree);
  readonly #signals = new WeakMap<Element, string>();
  #shown: unknown;

  constructor(state: State) {
    this.#state = state;
    const filter = html("input", {
      type: "search",
      "aria-label": "Filter signals",
      placeholder: "Filter signals",
      maxlength: 200,
    });
    let timer: number | undefined;
    filter.addEventListener("input", () => {
      clearTimeout(timer);
      timer = window.setTimeout(() => void this.#filter(filter).catch(state.report), TYPING_PAUSE);
    });
    this.element = html(
      "div",
      { class: "wv-picker", role: "group", "aria-label": "Hierarchy" },
      filter,
      this.#body,
    );
    this.#body.addEventListener("keydown", (event) => this.#moveFocus(event));
    this.#body.addEventListener("focusin", ({ target }) => this.#setTabStop(target));
    this.#append(this.#tree, { scope: "" }, state.run.root, 0);
  }

  /** Marks the signals that have a row. */
  draw() {
    if (this.#shown === this.#state.view.rows) return;
    this.#shown = this.#state.view.rows;
    const shown = new Set(this.#state.view.rows.map(({ name }) => name));
    for (const element of this.#body.querySelectorAll("button")) {
      const name = this.#signals.get(element);
      if (name !== undefined) fill(element, { "aria-pressed": String(shown.has(name)) });
    }
  }

  #refresh() {
    this.#shown = undefined;
    this.draw();
    if (!this.#visibleButtons().some(({ tabIndex }) => tabIndex === 0))
      this.#setTabStop(this.#body.querySelector("button"));
  }

  #visibleButtons() {
    return [...this.#body.querySelectorAll("button")].filter((each) => !each.closest("ul[hidden]"));
  }

  /** The tree is one stop of the Tab key, and the arrows move within it. */
  #setTabStop(target: EventTarget | null) {
    for (const each of this.#body.querySelectorAll("button")) each.tabIndex = each === target ? 0 : -1;
  }

  #moveFocus(event: KeyboardEvent) {
    const offset = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (!offset) return;
    event.preventDefault();
    const isVertical = event.key === "ArrowUp" || event.key === "ArrowDown";
    const stops = this.#visibleButtons().filter(
      (each) => !isVertical || each === event.target || !each.previousSibling,
    );
    stops[stops.findIndex((each) => each === event.target) + offset]?.focus();
  }

  async #filter(input: HTMLInputElement) {
    const match = input.value.trim();
    const listing = match ? await this.#state.tools.list({ match }) : undefined;
    if (match !== input.value.trim()) return;
    const list = listing ? html("ul") : this.#tree;
    this.#body.replaceChildren(list);
    if (listing?.total === 0)
      list.append(html("li", { class: "wv-hint" }, "No signal has that in its name."));
    else if (listing) {
      const all = button(
        { tabindex: -1 },
        () => this.#addAll({ match }),
        icon("plus"),
        `Add all ${listing.total}`,
      );
      list.append(html("li", {}, all));
      this.#append(list, { match }, listing, 0);
    }
    this.#refresh();
  }

  #append(list: HTMLElement, query: Query, { names, total }: Listing, offset: number) {
    const scopes = names.filter(([, width]) => width === 0);
    const signals = names.filter(([, width]) => width > 0).toSorted(([a], [b]) => byName(a, b));
    const isOnly = !("match" in query) && total === 1;
    list.append(
      ...scopes.map(([name]) => this.#scope(name, isOnly)),
      ...signals.map(([name, width]) => this.#signal(name, width, "match" in query)),
    );
    const next = offset + names.length;
    if (next < total) {
      const showMore = async () => {
        const listing = await this.#state.tools.list({ ...query, offset: next });
        if (!more.isConnected) return;
        more.previousElementSibling?.querySelector("button")?.focus();
        more.remove();
        this.#append(list, query, listing, next);
      };
      const more = html(
        "li",
        {},
        button(
          { tabindex: -1 },
          () => void showMore().catch(this.#state.report),
          `Show more (${total - next} left)`,
        ),
      );
      list.append(more);
    }
    this.#refresh();
  }

  #signal(name: string, width: number, showsScope: boolean) {
    const state = this.#state;
    function toggle() {
      const isShown = state.view.rows.some((row) => row.name === name);
      state.add([name]);
      if (isShown) state.remove();
    }
    const label = html(
      "span",
      { class: "wv-name" },
      showsScope && html("span", {}, html("bdi", {}, scopeOf(name))),
      html("b", {}, leafOf(name)),
    );
    const element = button(
      { title: name, tabindex: -1 },
      toggle,
      icon(width > 1 ? "bus" : "bit"),
      label,
      width > 1 && html("small", {}, ` ${width}`, html("span", { class: "wv-unseen" }, " bits")),
    );
    this.#signals.set(element, name);
    return html("li", {}, element);
  }

  #scope(scope: string, startsOpen: boolean) {
    const children = html("ul", { hidden: "" });
    const toggle = async () => {
      children.hidden = !children.hidden;
      fill(opener, { "aria-expanded": String(!children.hidden) });
      if (children.hidden || children.hasChildNodes()) return;
      const listing = await this.#state.tools.list({ scope });
      if (!children.hasChildNodes()) this.#append(children, { scope }, listing, 0);
    };
    const press = () => void toggle().catch(this.#state.report);
    const opener = button(
      { title: scope, "aria-expanded": "false", tabindex: -1 },
      press,
      icon("chevron"),
      html("span", { class: "wv-name" }, html("b", {}, leafOf(scope))),
    );
    const all = fill(
      iconButton("plus", `Add the signals of ${scope}`, () => this.#addAll({ scope })),
      { tabindex: -1 },
    );
    if (startsOpen) press();
    return html("li", {}, html("div", { class: "wv-scope" }, opener, all), children);
  }

  #addAll(query: Query) {
    const state = this.#state;
    async function collect() {
      const found: string[] = [];
      for (let [offset, total] = [0, 1]; offset < total && found.length <= MAX_ROWS;) {
        const listing = await state.tools.list({ ...query, offset });
        found.push(...listing.names.flatMap(([name, width]) => (width > 0 ? name : [])));
        [offset, total] = [offset + listing.names.length, listing.total];
      }
      if (found.length > 0) state.add(found.sort(byName));
      else state.update({}, "That scope has no signals of its own. Open it to see its scopes.");
    }
    collect().catch(state.report);
  }
}
