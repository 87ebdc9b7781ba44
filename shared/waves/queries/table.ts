// The rows of a query's result: a time, and the values of some signals.
import { z } from "zod";
import { KiB } from "../../base/limits.ts";
import type { Work } from "../../base/pacer.ts";
import { wireCost } from "../../base/response-budget.ts";
import { clip, formatCount, listSome } from "../../base/text.ts";
import { type Chosen, chooseMany, distinctNames } from "../choose.ts";
import { hexOf } from "../hex.ts";
import { withinScope } from "../name-patterns.ts";
import type { Waveform } from "../waveform.ts";
import { type Reading, Track } from "./track.ts";

const cell = z.union([z.int(), z.string(), z.null()]);
type Row = z.output<typeof cell>[];

export const tableFields = {
  scope: z.string().optional(),
  signals: z.array(z.string()).optional(),
  rows: z.array(z.array(cell)).optional(),
};

/** What the names and all rows may add to a response. */
const BUDGET = 100 * KiB;
const TEXT_IN_ROW = 4000;

/** A digit of mixed bits takes six characters, and a response holds its result twice. */
const mostCostOf = ({ name, width }: Chosen) => wireCost(name) + 3 * width + 24;

export class Table {
  readonly rows: Row[] = [];
  readonly #columns: Chosen[];
  readonly #scope: string;
  readonly #names: string[];
  readonly #notes: string[];
  readonly #valueless = new Set<number>();
  readonly #textual = new Set<number>();
  #cost: number;
  #reading: Reading | undefined;
  #tracks: (Track | undefined)[] = [];

  /** With `most` signals, or fewer if a row could not hold them. */
  static *of(waveform: Waveform, names: string[], most: number): Work<Table> {
    const { chosen, leftOut } = yield* chooseMany(waveform, names, most);
    const notes: string[] = [];
    if (leftOut.length > 0) {
      const counts = leftOut.map(
        ({ pattern, matches }) => `${clip(pattern)} matches ${formatCount(matches)}`,
      );
      notes.push(`Signals are left out: ${listSome(counts, 5, 120)}. Ask for fewer.`);
    }
    let cost = 0;
    const columns = chosen.filter((each) => (cost += mostCostOf(each)) <= BUDGET);
    const rest = chosen.slice(columns.length).map(({ name }) => name);
    if (rest.length > 0) notes.push(`A row has no room for ${listSome(rest, 3, 80)}. Ask again for those.`);
    return new Table(columns, notes);
  }

  private constructor(columns: Chosen[], notes: string[]) {
    const { scope, names } = withinScope(distinctNames(columns));
    [this.#columns, this.#scope, this.#names, this.#notes] = [columns, scope, names, notes];
    this.#cost = wireCost(names);
  }

  /** Adds a row for `time`, with the values at `at`. False if the response has no room for it. */
  *add(reading: Reading, time: number, at: number): Work<boolean> {
    if (reading !== this.#reading) {
      this.#reading = reading;
      this.#tracks = this.#columns.map((each) =>
        each.signal.type === "event" ? undefined : new Track(reading, each),
      );
    }
    const row: Row = [time];
    for (const [column, track] of this.#tracks.entries()) {
      if (track && !track.step(at)) yield* track.goTo(at);
      if (reading.meter.isDue()) yield;
      row.push(track ? this.#shown(track.value, column) : null);
    }
    this.#cost += wireCost(row);
    if (this.#cost > BUDGET && this.rows.length > 0) return false;
    this.rows.push(row);
    yield;
    return true;
  }

  #shown(value: string | undefined, column: number): string | null {
    if (value === undefined) this.#valueless.add(column);
    else if (!value.startsWith("=")) return hexOf(value);
    else this.#textual.add(column);
    return value ? clip(hexOf(value), Math.max(24, Math.floor(TEXT_IN_ROW / this.#columns.length))) : null;
  }

  /** What the rows do not show by themselves. */
  notes(): string[] {
    const about = (sentence: string, test: (each: Chosen, column: number) => boolean) => {
      const names = this.#columns.flatMap((each, at) => (test(each, at) ? (this.#names[at] ?? []) : []));
      return names.length > 0 ? [`${sentence}: ${listSome(names, 5, 80)}.`] : [];
    };
    const isEvent = ({ signal }: Chosen) => signal.type === "event";
    return [
      ...this.#notes,
      ...about("Reals and strings are not in hex", (_, column) => this.#textual.has(column)),
      ...about("null means that no value was recorded", (_, column) => this.#valueless.has(column)),
      ...about("Events have no value, so their firings are not shown", isEvent),
    ];
  }

  fields() {
    return { ...(this.#scope && { scope: this.#scope }), signals: this.#names, rows: this.rows };
  }
}
