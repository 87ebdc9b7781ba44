// What the pointer, the wheel and the keys do on the chart.
import type { Chart } from "./chart.ts";
import { clamp, fill } from "./dom.ts";
import { xOf } from "./lane.ts";
import type { State } from "./state.ts";

const DRAG_PIXELS = 4;
const SNAP_PIXELS = 6;

export const KEYS_HELP =
  "Up and Down select a signal, and with Alt move it. Left and Right step through its changes, and with Shift pan. " +
  "Plus and Minus zoom, F fits, M sets the marker, R changes the radix, Enter shows the drivers, Delete removes.";

export function listenToKeys({ list }: Chart, state: State) {
  const actions = new Map<string, () => void>([
    ["ArrowUp", () => state.selectBy(-1)],
    ["ArrowDown", () => state.selectBy(1)],
    ["PageUp", () => state.selectBy(-10)],
    ["PageDown", () => state.selectBy(10)],
    ["Alt+ArrowUp", () => state.moveBy(-1)],
    ["Alt+ArrowDown", () => state.moveBy(1)],
    ["ArrowLeft", () => state.step(-1)],
    ["ArrowRight", () => state.step(1)],
    ["Shift+ArrowLeft", () => state.pan(-0.25)],
    ["Shift+ArrowRight", () => state.pan(0.25)],
    ["Home", () => state.goTo(state.run.root.startTime ?? 0)],
    ["End", () => state.goTo(state.run.root.endTime)],
    ["+", () => state.zoom(0.5)],
    ["=", () => state.zoom(0.5)],
    ["-", () => state.zoom(2)],
    ["f", () => state.fit()],
    ["m", () => state.toggleMarker()],
    ["r", () => state.setRadix()],
    ["Enter", () => state.traceSelected()],
    ["Delete", () => state.remove()],
    ["Backspace", () => state.remove()],
  ]);
  list.addEventListener("keydown", (event) => {
    const { key, altKey, shiftKey, ctrlKey, metaKey } = event;
    const name = key.length === 1 ? key.toLowerCase() : (shiftKey ? "Shift+" : "") + key;
    const action = actions.get((altKey ? "Alt+" : "") + name);
    if (!action || ctrlKey || metaKey) return;
    event.preventDefault();
    action();
  });
}

/** Follows a pressed pointer. `onEnd` learns whether it was dragged, and is left out if the browser took over. */
export function follow(
  target: HTMLElement,
  press: PointerEvent,
  onDrag: (event: PointerEvent) => void,
  onEnd?: (event: PointerEvent, wasDragged: boolean) => void,
) {
  const ended = new AbortController();
  const { signal } = ended;
  let isDragged = false;
  const move = (event: PointerEvent) => {
    isDragged ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > DRAG_PIXELS;
    if (isDragged) onDrag(event);
  };
  target.setPointerCapture(press.pointerId);
  target.addEventListener("pointermove", move, { signal });
  target.addEventListener("pointerup", (event) => onEnd?.(event, isDragged), { signal });
  target.addEventListener("lostpointercapture", () => ended.abort(), { signal });
}

export function listenToPointer(chart: Chart, state: State) {
  const { element, list } = chart;
  const { labels: ruler, sweep } = chart.ruler;
  const xIn = ({ clientX }: MouseEvent) => clientX - ruler.getBoundingClientRect().left;
  const yIn = ({ clientY }: MouseEvent) => clientY - list.getBoundingClientRect().top;
  const indexAt = (event: MouseEvent) => Math.floor((yIn(event) + list.scrollTop) / chart.rowHeight);
  const timeAt = (event: MouseEvent) =>
    state.view.from + clamp(xIn(event) / chart.scale.width, 0, 1) * state.span;

  /** A click near one of the row's changes means that change. */
  function place(event: MouseEvent, name?: string) {
    const distance = (time: number) => Math.abs(xOf(chart.scale, time) - xIn(event));
    const near = (name ? chart.edgesOf(name) : []).filter((time) => distance(time) <= SNAP_PIXELS);
    const time = near.toSorted((a, b) => distance(a) - distance(b))[0] ?? Math.round(timeAt(event));
    state.update({ [event.shiftKey ? "marker" : "cursor"]: time, ...(name && { selected: name }) });
  }

  function zoomToSweep(press: PointerEvent) {
    const start = timeAt(press);
    const draw = (event: MouseEvent) =>
      fill(sweep, { x: Math.min(xIn(press), xIn(event)), width: Math.abs(xIn(event) - xIn(press)) });
    follow(element, press, draw, (event, wasDragged) => {
      if (wasDragged) state.show(Math.min(start, timeAt(event)), Math.abs(timeAt(event) - start));
      else place(event);
    });
  }

  element.addEventListener("lostpointercapture", () => fill(sweep, { x: undefined, width: 0 }));
  element.addEventListener("pointerdown", (press) => {
    const isOnScrollbar = xIn(press) > chart.scale.width;
    if (press.button !== 0 || isOnScrollbar) return;
    if (yIn(press) < 0) return xIn(press) < 0 ? undefined : zoomToSweep(press);
    const name = state.view.rows[indexAt(press)]?.name;
    if (xIn(press) < 0) {
      if (!name) return;
      state.update({ selected: name });
      // A finger on the names scrolls them.
      if (press.pointerType !== "touch") follow(element, press, (event) => state.moveTo(indexAt(event)));
      return;
    }
    const [{ from }, { span }] = [state.view, state];
    const pan = (event: MouseEvent) =>
      state.show(from - ((event.clientX - press.clientX) / chart.scale.width) * span, span);
    follow(element, press, pan, (event, wasDragged) => wasDragged || place(event, name));
  });
  element.addEventListener("click", () => list.focus({ preventScroll: true }));
  element.addEventListener("dblclick", (event) => {
    if (state.view.rows[indexAt(event)] && yIn(event) >= 0) state.traceSelected();
  });

  function turnWheel(event: WheelEvent) {
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const [across, down] = [event.deltaX * pixels, event.deltaY * pixels];
    if (event.shiftKey || Math.abs(across) > Math.abs(down)) state.pan((across || down) / chart.scale.width);
    else if (event.ctrlKey || event.metaKey || yIn(event) < 0)
      state.zoom(2 ** clamp(down / 150, -1, 1), timeAt(event));
    else return;
    event.preventDefault();
  }
  element.addEventListener("wheel", turnWheel, { passive: false });
}
