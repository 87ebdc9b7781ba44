// The lists under the chart: where two runs first differ, and the lines that drive a signal.
import { button, type Child, html, iconButton, messageOf } from "./dom.ts";
import type { Comparison } from "./opening.ts";
import type { State } from "./state.ts";
import type { Finding } from "./tools.ts";

/** The address of a line as the job ran it, if the host has a page for that. */
export type SourceUrl = (path: string, line: number) => string;

const MAX_INDENT = 8;

function remarksOn({ was, effectOf, conditions, candidates, note }: Finding) {
  const code = (label: string, text: string | null | undefined) =>
    text ? [label, html("code", {}, text)] : undefined;
  return [
    code("In the other run: ", was),
    ...(conditions ?? []).map((condition) => code("Condition at line ", condition)),
    code("An effect of ", effectOf),
    code("Possible drivers: ", candidates?.join(", ")),
    note ? [note] : undefined,
  ];
}

function item(state: State, finding: Finding, sourceUrl?: SourceUrl) {
  const { signal, value, expected, path, line, text, depth } = finding;
  const exact = finding.time ?? finding.changedAt ?? undefined;
  // A run with a finer timescale can differ between two of this one's times.
  const time = exact && Math.ceil(exact);
  async function show() {
    // A trace may name some bits of a signal, and the chart shows it whole.
    const isPart = signal.endsWith("]") && (await state.tools.entries(signal, 0, 0)).length === 0;
    if (time !== undefined) state.goTo(time);
    state.add([isPart ? signal.slice(0, signal.lastIndexOf("[")) : signal]);
  }
  const place = path && line ? `${path}:${line}` : undefined;
  const href = path && line ? sourceUrl?.(path, line) : undefined;
  const element = html(
    "li",
    {},
    html(
      "div",
      {},
      button({ title: "Show it in the chart" }, () => void show().catch(state.report), signal),
      value && html("span", {}, " is ", html("b", {}, value)),
      expected && html("span", {}, ", not ", html("b", {}, expected), ","),
      time !== undefined && html("span", {}, ` ${expected ? "at" : "since"} ${state.format(time)}`),
    ),
    html(
      "div",
      {},
      place && (href ? html("a", { href }, place) : html("span", {}, place)),
      text && html("code", {}, text),
      ...remarksOn(finding).map((remark) => remark && html("div", {}, ...remark)),
    ),
  );
  element.style.setProperty("--wv-depth", String(Math.min(depth ?? 0, MAX_INDENT)));
  return element;
}

function content(
  state: State,
  findings: Finding[],
  note: string | null | undefined,
  sourceUrl?: SourceUrl,
): Child[] {
  return [
    note && html("p", {}, note),
    findings.length > 0 && html("ol", {}, ...findings.map((each) => item(state, each, sourceUrl))),
  ];
}

const panel = (title: string, closer: Child, children: Child[]) =>
  html(
    "section",
    { class: "wv-findings", "aria-label": title },
    html("header", {}, html("h3", {}, title), closer),
    html("div", { tabindex: 0 }, ...children),
  );

export function differencesPanel(
  state: State,
  { differences, agreeUpTo, note }: Comparison,
  sourceUrl?: SourceUrl,
) {
  const agree = differences.length === 0 && agreeUpTo !== undefined;
  const verdict = agree ? `No difference was found up to ${state.format(Math.floor(agreeUpTo))}. ` : "";
  return panel("First differences", false, content(state, differences, verdict + (note ?? ""), sourceUrl));
}

export function driversPanel(state: State, onClose: () => void, sourceUrl?: SourceUrl) {
  const element = html("div", { "aria-live": "polite" });
  let shown: string | undefined;
  function close() {
    state.update({ traced: undefined, tracedAt: undefined });
    onClose();
  }
  function draw() {
    const { traced, tracedAt = state.view.cursor } = state.view;
    const title = traced && `Drivers of ${traced} at ${state.format(tracedAt)}`;
    if (title === shown) return;
    shown = title;
    if (!traced || !title) return element.replaceChildren();
    const show = (children: Child[]) => {
      if (title === shown)
        element.replaceChildren(panel(title, iconButton("close", "Close the drivers", close), children));
    };
    show([html("p", {}, "Tracing…")]);
    state.tools.trace(traced, tracedAt).then(
      ({ steps, note }) => show(content(state, steps, note, sourceUrl)),
      (error: unknown) => show([html("p", {}, messageOf(error))]),
    );
  }
  return { element, draw };
}
