// The controls above the chart, and the overview and the readings below it.
import type { Chart } from "./chart.ts";
import { button, type Child, fill, html, iconButton } from "./dom.ts";
import { follow } from "./gestures.ts";
import type { State } from "./state.ts";
import { parseTime } from "./time.ts";
import { RADIXES } from "./values.ts";

const RADIX_NAMES = { hex: "Hex", binary: "Binary", unsigned: "Unsigned", signed: "Signed", ascii: "ASCII" };

const group = (...children: Child[]) => html("div", { class: "wv-group" }, ...children);

/** It is no form, since a sandboxed frame may not submit one. */
function field(label: string, placeholder: string, onEnter: (text: string) => void) {
  const input = html("input", {
    "aria-label": label,
    title: label,
    placeholder,
    spellcheck: "false",
    enterkeyhint: "go",
  });
  input.addEventListener(
    "keydown",
    ({ key }) => key === "Enter" && input.value.trim() && onEnter(input.value),
  );
  return input;
}

function goToTime(state: State, text: string) {
  const { timescale } = state.run.root;
  const time = parseTime(text, timescale);
  const example = timescale
    ? `231us, or a number of ${timescale} steps`
    : "a number: this waveform has no timescale";
  if (time === undefined) state.update({}, `That is no time. Write ${example}.`);
  else state.goTo(time);
}

async function findNext(state: State, when: string) {
  const { cursor } = state.view;
  const { times, searchedTo, note } = await state.tools.find(when, cursor + 1);
  if (times[0] === undefined)
    state.update({}, `Not found from ${state.format(cursor)} to ${state.format(searchedTo)}. ${note ?? ""}`);
  else state.goTo(times[0]);
}

export function toolbar(state: State, first: HTMLElement) {
  const radix = html(
    "select",
    { "aria-label": "Radix", title: "Radix (R)" },
    ...RADIXES.map((value) => html("option", { value }, RADIX_NAMES[value])),
  );
  radix.addEventListener("change", () => state.setRadix(RADIXES[radix.selectedIndex]));
  const marker = iconButton("marker", "Marker", () => state.toggleMarker(), "M");
  const steps = [
    iconButton("previous", "Previous change", () => state.step(-1), "←"),
    iconButton("next", "Next change", () => state.step(1), "→"),
  ];
  const edits = [
    iconButton("up", "Move up", () => state.moveBy(-1), "Alt ↑"),
    iconButton("down", "Move down", () => state.moveBy(1), "Alt ↓"),
    iconButton("close", "Remove", () => state.remove(), "Delete"),
  ];
  const drivers = button({ title: "Why it has this value (Enter)" }, () => state.traceSelected(), "Drivers");
  const { failureTime } = state.run;
  const element = html(
    "div",
    { class: "wv-toolbar" },
    group(first),
    group(
      iconButton("zoomIn", "Zoom in", () => state.zoom(0.5), "+"),
      iconButton("zoomOut", "Zoom out", () => state.zoom(2), "−"),
      iconButton("fit", "Zoom to fit", () => state.fit(), "F"),
    ),
    group(
      ...steps,
      marker,
      failureTime !== undefined &&
        button({ title: "Go to the first failure" }, () => state.goTo(failureTime), "Failure"),
    ),
    group(radix, drivers, ...edits),
    html(
      "div",
      { class: "wv-fields" },
      field("Go to time", "Go to time", (text) => goToTime(state, text)),
      field(
        "Find the next time when",
        "Find: valid && addr == 'h40",
        (text) => void findNext(state, text).catch(state.report),
      ),
    ),
  );
  function draw() {
    const row = state.selectedRow;
    for (const control of [radix, drivers, ...steps, ...edits]) control.disabled = !row;
    radix.value = row?.radix ?? "hex";
    fill(marker, { "aria-pressed": String(state.view.marker !== undefined) });
  }
  return { element, draw };
}

/** The whole run as a strip, with the part in sight as its thumb. */
export function overview(state: State) {
  const [thumb, cursor] = [html("div", { class: "wv-thumb" }), html("div", { class: "wv-here" })];
  const element = html("div", { class: "wv-overview", "aria-hidden": "true" }, thumb, cursor);
  const share = (time: number) => `${(100 * time) / Math.max(state.run.endTime, state.view.to)}%`;
  function centre({ clientX }: PointerEvent) {
    const { left, width } = element.getBoundingClientRect();
    state.show(((clientX - left) / width) * state.run.endTime - state.span / 2, state.span);
  }
  element.addEventListener("pointerdown", (press) => {
    if (press.target !== thumb) centre(press);
    follow(element, press, centre);
  });
  function draw() {
    thumb.style.left = `min(${share(state.view.from)}, 100% - 8px)`;
    thumb.style.width = share(state.span);
    cursor.style.left = `min(${share(state.view.cursor)}, 100% - 2px)`;
  }
  return { element, draw };
}

/** A screen reader hears these whenever they change. */
export function readings(state: State, chart: Chart) {
  const element = html("div", { class: "wv-readings", role: "status" });
  const reading = (label: string, text: string) => html("span", {}, `${label} `, html("b", {}, text), " ");
  function draw() {
    const { cursor, marker } = state.view;
    const row = state.selectedRow;
    const [own, other] = row ? chart.valuesOf(row) : [];
    const parts = [
      reading("Cursor", state.format(cursor)),
      ...(marker === undefined
        ? []
        : [
            reading("Marker", state.format(marker)),
            reading("Distance", state.format(Math.abs(cursor - marker))),
          ]),
      ...(row && own ? [reading(row.name, own.text)] : []),
      ...(other ? [reading("Other run", other.text)] : []),
    ];
    if (parts.map((part) => part.textContent).join("") !== element.textContent)
      element.replaceChildren(...parts);
  }
  return { element, draw };
}
