// A trace's steps, as a result shows them.
import { z } from "zod";
import { Lines } from "../base/lines.ts";
import { clip } from "../base/text.ts";
import type { Files } from "../files/files.ts";
import { edgesOf } from "../rtl/design/dependence.ts";
import { localName, type Signal } from "../rtl/design/scope.ts";
import { type Step, STEP_KINDS } from "../rtl/design/steps.ts";
import type { Place } from "../rtl/logic/syntax.ts";
import { sourceText } from "./source-text.ts";

const names = z.array(z.string()).optional();
export const traceStep = z.object({
  module: z.string(),
  signal: z.string(),
  kind: z.enum(STEP_KINDS),
  path: z.string(),
  line: z.int(),
  text: z.string(),
  depth: z.int(),
  from: names,
  when: names,
  to: names,
  on: z.string().optional(),
  reason: z.string().optional(),
});
export type TraceStep = z.output<typeof traceStep>;

const MAX_NAMES = 20;
const MAX_TEXT = 160;

/** All the rounds of a generate loop share a name, and so do all the instances of a module. */
export const nameOf = (signal: Signal) => clip(localName(signal).replaceAll(/\[-?\d+\]\./g, "."), 256);
export const qualified = (signal: Signal) => `${clip(signal.scope.moduleName, 256)}:${nameOf(signal)}`;
export const placeOf = ({ path, line }: Place) => `${path}:${line}`;

/** `same` are the steps of one statement, in every instance and every round of a loop. */
export function describe(
  signal: Signal,
  step: Step,
  same: Step[],
  depth: number,
  direction: "drivers" | "loads",
  quote: (step: Step) => string,
): TraceStep {
  const module = signal.scope.moduleName;
  const listed = (signals: Signal[]) => {
    const all = [
      ...new Set(
        [...new Set(signals)].map((each) =>
          each.scope.moduleName === module ? nameOf(each) : qualified(each),
        ),
      ),
    ];
    return all.length > MAX_NAMES ? [...all.slice(0, MAX_NAMES), `and ${all.length - MAX_NAMES} more`] : all;
  };
  const [next, when] = [listed(same.flatMap((each) => each.next)), listed(same.flatMap((each) => each.when))];
  const edges = step.kind === "register" && step.link ? edgesOf(step.link) : [];
  const on = edges.map(({ edge, reads }) => `${edge} ${listed([...reads.signals]).join(", ")}`).join(" or ");
  return {
    module: clip(module, 256),
    signal: nameOf(signal),
    kind: step.kind,
    ...step.at,
    text: quote(step),
    depth,
    ...(next.length > 0 && (direction === "drivers" ? { from: next } : { to: next })),
    ...(when.length > 0 && { when }),
    ...(on && { on: clip(on, 200) }),
    ...(step.reason && { reason: step.reason }),
  };
}

/** Gives a step's lines as written, on one line. */
export function quoter(files: Files): (step: Step) => string {
  let last: { path: string; lines: Lines } | undefined;
  return ({ at: { path, line }, endLine = line }) => {
    const file = last?.path === path ? undefined : files.find(path);
    if (file) last = { path, lines: new Lines(sourceText(files.bytes(file))) };
    const lines = Array.from({ length: Math.min(Math.max(endLine - line, 0) + 1, 10) }, (_, ahead) =>
      last?.lines.text(line + ahead),
    );
    return clip(
      lines
        .map((text) => clip(text?.trim() ?? "", 4 * MAX_TEXT))
        .join(" ")
        .replaceAll(/\s+/g, " "),
      MAX_TEXT,
    );
  };
}
