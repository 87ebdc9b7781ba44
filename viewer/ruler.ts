// The times above the waves, their grid, and the lines of the cursor, the marker and the failure.
import { fill, svg } from "./dom.ts";
import { type Scale, xOf } from "./lane.ts";
import type { State } from "./state.ts";
import { ticksBetween } from "./time.ts";

const PIXELS_BETWEEN_TICKS = 70;

export class Ruler {
  readonly labels = svg("svg", { class: "wv-ruler", "aria-hidden": "true" });
  readonly grid = svg("svg", { class: "wv-overlay wv-grid", "aria-hidden": "true" });
  readonly lines = svg("svg", { class: "wv-overlay", "aria-hidden": "true" });
  /** The stretch that a drag on the ruler has covered. */
  readonly sweep = svg("rect", { class: "wv-sweep", height: "100%", width: 0 });
  readonly #state: State;

  constructor(state: State) {
    this.#state = state;
  }

  draw(scale: Scale) {
    const state = this.#state;
    const { from, to, cursor, marker } = state.view;
    const at = (time: number) => Math.min(Math.floor(xOf(scale, time)), scale.width - 1) + 0.5;
    const line = (time: number, kind: string) =>
      svg("line", { x1: at(time), x2: at(time), y2: "100%", class: kind });
    const spacing = Math.max(PIXELS_BETWEEN_TICKS, 8 * state.format(to).length);
    const ticks = ticksBetween(from, to, Math.max(scale.width / spacing, 1));
    fill(
      this.grid,
      {},
      ticks.map((time) => line(time, "wv-tick")),
    );
    const fitting = ticks.filter((time) => at(time) + 7 * state.format(time, to).length < scale.width);
    fill(
      this.labels,
      {},
      fitting.map((time) => svg("text", { x: at(time) + 4, y: 34 }, state.format(time, to))),
    );

    const flags = [
      { time: state.run.failureTime, kind: "wv-failure", text: () => "Failure" },
      { time: marker, kind: "wv-marker", text: (time: number) => state.format(time) },
      {
        time: cursor,
        kind: cursor === state.run.failureTime ? "wv-failure" : "wv-cursor",
        text: (time: number) => (time === state.run.failureTime ? "Failure, " : "") + state.format(time),
      },
    ].flatMap(({ time, kind, text }) => {
      if (time === undefined || time < from || time > to) return [];
      const width = text(time).length * 6.7 + 10;
      const x = Math.max(Math.min(at(time) - width / 2, scale.width - width), 0);
      const flag = [
        svg("rect", { x, y: 3, width, height: 17, rx: 4 }),
        svg("text", { x: x + width / 2, y: 15.5 }, text(time)),
      ];
      return svg("g", { class: kind }, fill(line(time, ""), { y1: 20 }), ...flag);
    });
    fill(this.lines, {}, [this.sweep, ...flags]);
  }
}
