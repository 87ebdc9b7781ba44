import type { LineState } from "../../../shared/coverage/lines.ts";

const LABELS: Record<LineState, string> = {
  reached: "ran",
  partial: "ran in part",
  uncovered: "never ran",
  unmeasured: "no coverage point",
};

/** What coverage knows of a line. It is said in words, so that colour is not the only sign. */
export const LineMark = ({ state }: { state: LineState }) => (
  <small class={`reach ${state}`}>{LABELS[state]}</small>
);
