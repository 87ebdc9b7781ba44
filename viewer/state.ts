// The view of an open waveform, and everything that a person can do to it.
import { clamp, messageOf } from "./dom.ts";
import { formatTime } from "./time.ts";
import type { Listing, Tools } from "./tools.ts";
import { type Radix, RADIXES } from "./values.ts";
import { MAX_ROWS, type Row, type View } from "./view.ts";

const LEAST_SPAN = 4;

export type OpenView = View & Required<Pick<View, "rows" | "from" | "to" | "cursor">>;

export interface Run {
  /** The top of the hierarchy, with the facts about the waveform. */
  root: Listing;
  /** The last time of either run. */
  endTime: number;
  failureTime: number | undefined;
}

export class State {
  readonly tools: Tools;
  readonly run: Run;
  view: OpenView;
  /** What the last action has to say. The next one clears it. */
  message = "";
  readonly #listeners: (() => void)[] = [];
  #steps = Promise.resolve();

  constructor(tools: Tools, run: Run, view: OpenView) {
    this.tools = tools;
    this.run = run;
    this.view = { ...view, ...this.#window(view.from, view.to - view.from) };
  }

  subscribe(listener: () => void) {
    this.#listeners.push(listener);
  }

  update(change: Partial<OpenView>, message = "") {
    this.view = { ...this.view, ...change };
    this.message = message;
    for (const listener of this.#listeners) listener();
  }

  readonly report = (error: unknown) => this.update({}, messageOf(error));

  get span() {
    return this.view.to - this.view.from;
  }

  get selectedRow(): Row | undefined {
    return this.view.rows.find(({ name }) => name === this.view.selected);
  }

  format(time: number, size?: number) {
    return formatTime(time, this.run.root.timescale, size);
  }

  #window(start: number, length: number) {
    const end = Math.max(this.run.endTime, LEAST_SPAN);
    const span = clamp(Math.round(length), LEAST_SPAN, end);
    const from = clamp(Math.round(start), 0, end - span);
    return { from, to: from + span };
  }

  show(from: number, span: number) {
    this.update(this.#window(from, span));
  }

  fit() {
    this.show(0, this.run.endTime);
  }

  /** Keeps one time in its place: by default the cursor, if it is in sight. */
  zoom(factor: number, around?: number) {
    const { from, to, cursor } = this.view;
    const fixed = around ?? (cursor >= from && cursor <= to ? cursor : (from + to) / 2);
    const span = Math.max(
      factor > 1 ? Math.ceil(this.span * factor) : Math.floor(this.span * factor),
      LEAST_SPAN,
    );
    this.show(fixed - ((fixed - from) * span) / this.span, span);
  }

  pan(share: number) {
    this.show(this.view.from + Math.sign(share) * Math.ceil(Math.abs(share) * this.span), this.span);
  }

  /** Moves the cursor, and brings it into sight. */
  goTo(time: number) {
    const cursor = clamp(time, 0, this.run.endTime);
    const isInSight = cursor >= this.view.from && cursor <= this.view.to;
    const message = time > cursor ? `The waveform ends at ${this.format(cursor)}.` : "";
    this.update({ cursor, ...(!isInSight && this.#window(cursor - this.span / 2, this.span)) }, message);
  }

  /** Steps wait for each other, so that each of several quick presses counts. */
  step(direction: 1 | -1) {
    this.#steps = this.#steps.then(() => this.#step(direction)).catch(this.report);
  }

  async #step(direction: 1 | -1) {
    const { cursor, selected } = this.view;
    if (!selected) return this.update({}, "Select a signal first.");
    const before = Math.max(cursor - 1, 0);
    const { endTime } = this.run.root;
    const [from, to] = direction > 0 ? [cursor, Math.max(endTime, cursor)] : [before, before];
    const entries = await this.tools.entries(selected, from, to);
    const [time] = entries.find(([each]) => (each - cursor) * direction > 0) ?? [];
    if (time !== undefined) this.goTo(Math.min(time, this.run.endTime));
    else this.update({}, `${selected} has no ${direction > 0 ? "later" : "earlier"} change.`);
  }

  toggleMarker() {
    this.update({ marker: this.view.marker === undefined ? this.view.cursor : undefined });
  }

  /** Adds the names that are not shown yet, and selects the first. */
  add(names: string[]) {
    const shown = new Set(this.view.rows.map(({ name }) => name));
    const added = [...new Set(names)].filter((name) => !shown.has(name));
    const all = [...this.view.rows, ...added.map((name): Row => ({ name, radix: "hex" }))];
    const rows = all.slice(0, MAX_ROWS);
    const selected = rows.find(({ name }) => name === (added[0] ?? names[0]))?.name ?? this.view.selected;
    const message = `The viewer holds ${MAX_ROWS} signals, so some were not added. Remove others first.`;
    this.update({ rows, selected }, all.length > MAX_ROWS ? message : "");
  }

  get #index() {
    return this.view.rows.findIndex(({ name }) => name === this.view.selected);
  }

  selectBy(offset: number) {
    const { rows } = this.view;
    this.update({ selected: rows[clamp(this.#index + offset, 0, rows.length - 1)]?.name });
  }

  remove() {
    const rows = this.view.rows.filter((row) => row !== this.selectedRow);
    this.update({ rows, selected: rows[Math.min(this.#index, rows.length - 1)]?.name });
  }

  moveBy(offset: number) {
    this.moveTo(this.#index + offset);
  }

  moveTo(index: number) {
    const row = this.selectedRow;
    if (!row || index === this.#index) return;
    this.update({ rows: this.view.rows.toSpliced(this.#index, 1).toSpliced(Math.max(index, 0), 0, row) });
  }

  /** Without a radix, takes the next. */
  setRadix(radix?: Radix) {
    const row = this.selectedRow;
    if (!row) return;
    const chosen = radix ?? RADIXES[RADIXES.indexOf(row.radix) + 1] ?? "hex";
    this.update({ rows: this.view.rows.with(this.#index, { ...row, radix: chosen }) });
  }

  traceSelected() {
    if (this.view.selected) this.update({ traced: this.view.selected, tracedAt: this.view.cursor });
  }
}
