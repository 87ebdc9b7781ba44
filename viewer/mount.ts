// The waveform viewer. It knows nothing of its host but these options, and the CSS variables in viewer.css.
import { Chart } from "./chart.ts";
import { fill, html, iconButton, messageOf, svg } from "./dom.ts";
import { differencesPanel, driversPanel, type SourceUrl } from "./findings.ts";
import { KEYS_HELP, listenToKeys, listenToPointer } from "./gestures.ts";
import { type Comparison, open } from "./opening.ts";
import { Picker } from "./picker.ts";
import type { State } from "./state.ts";
import { overview, readings, toolbar } from "./toolbar.ts";
import type { CallTool } from "./tools.ts";
import type { View } from "./view.ts";

export interface Options {
  callTool: CallTool;
  view: View;
  /** Gets the whole view once it is open, and after each change. Mounting that view shows the same again. */
  onChange: (view: View) => void;
  sourceUrl?: SourceUrl;
  /** Starts with the hierarchy closed at any width, where the chart needs all the room. */
  isCompact?: boolean;
}

/** Below this width the hierarchy starts closed, and opens above the chart. viewer.css has the same number. */
const NARROW_PIXELS = 720;

export async function mount(root: HTMLElement, options: Options): Promise<void> {
  root.classList.add("wv");
  fill(root, { "aria-busy": "true" }, [html("p", { class: "wv-hint" }, "Opening the waveform…")]);
  try {
    const { state, comparison } = await open(options.callTool, options.view);
    assemble(root, state, comparison, options);
  } catch (error) {
    fill(root, { "aria-busy": "false" }, [
      html("p", { class: "wv-message", role: "alert" }, messageOf(error)),
    ]);
  }
}

/** What the waveform lacks as a whole. */
function shortcomings(state: State): string {
  const { startTime, endTime, stop, hasAllSignals } = state.run.root;
  return [
    startTime === null && "This waveform holds no values.",
    stop !== "after_end" &&
      `The recording stops early, at ${state.format(endTime)}: the simulation may have gone on.`,
    !hasAllSignals && "Some signals are missing from the hierarchy. Dump fewer scopes to see them.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** The stripes of an unrecorded stretch. */
const stripes = () =>
  svg(
    "svg",
    { class: "wv-unseen", "aria-hidden": "true" },
    svg(
      "pattern",
      {
        id: "wv-stripes",
        width: 6,
        height: 6,
        patternUnits: "userSpaceOnUse",
        patternTransform: "rotate(45)",
      },
      svg("rect", { width: 1.5, height: 6 }),
    ),
  );

function assemble(
  root: HTMLElement,
  state: State,
  comparison: Comparison | undefined,
  { onChange, sourceUrl, isCompact }: Options,
) {
  let isDue = false;
  function redraw() {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
    root.ariaBusy = "true";
  }

  const chart = new Chart(state, redraw);
  const picker = new Picker(state);
  const toggle = iconButton("panel", "Hierarchy", () => showPicker(picker.element.hidden === true));
  function showPicker(isShown: boolean) {
    picker.element.hidden = !isShown;
    toggle.ariaExpanded = String(isShown);
  }
  showPicker(!isCompact && root.clientWidth > NARROW_PIXELS);
  const [controls, strip, status] = [toolbar(state, toggle), overview(state), readings(state, chart)];
  const drivers = driversPanel(state, () => chart.list.focus(), sourceUrl);
  const message = html("p", { class: "wv-message", role: "alert" });
  const lacks = shortcomings(state);

  function draw() {
    isDue = false;
    if (message.textContent !== state.message) message.textContent = state.message;
    for (const part of [chart, picker, controls, strip, status, drivers]) part.draw();
    root.ariaBusy = String(chart.isLoading);
  }

  fill(root, {}, [
    controls.element,
    lacks && html("p", { class: "wv-message" }, lacks),
    html(
      "div",
      { class: "wv-main" },
      picker.element,
      html("div", { class: "wv-plot" }, chart.element, strip.element, message),
    ),
    status.element,
    drivers.element,
    comparison && differencesPanel(state, comparison, sourceUrl),
    html("p", { id: "wv-keys", hidden: "" }, KEYS_HELP),
    stripes(),
  ]);
  listenToKeys(chart, state);
  listenToPointer(chart, state);
  new ResizeObserver(redraw).observe(chart.list);
  state.subscribe(redraw);
  state.subscribe(() => onChange(state.view));
  onChange(state.view);
}
