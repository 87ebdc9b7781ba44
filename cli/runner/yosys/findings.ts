// What Yosys finds in the lowered design. It reports bit by bit, and these are merged for each signal.
import { stripVTControlCharacters } from "node:util";
import type { JobDiagnostic } from "../../../shared/jobs/plan.ts";
import { decode } from "../../../shared/text.ts";
import type { Inputs } from "./inputs.ts";
import type { Place, Signals } from "./signals.ts";
import { NOWHERE } from "./slang-diagnostics.ts";
import type { Ran } from "./yosys-thread.ts";

const CHECKED = "end-of-check";
export const LATCHES = "latches.txt";
export const RUN_CHECK = `check; log -stderr ${CHECKED}`;
/** A variable that only holds a step of a calculation gets a latch too, which the clean-up removes. */
export const LIST_LATCHES = `opt_clean; tee -q -o ${LATCHES} dump t:$dlatch t:$adlatch t:$dlatchsr`;

interface Finding {
  code: keyof typeof WORDING;
  signal: string;
  bit?: string;
  place?: Place;
}

const WORDING = {
  "multiple-drivers": "has more than one driver",
  "combinational-loop": "is in a combinational loop",
  undriven: "is used but has no driver",
  latch: "gets a latch, since it is not assigned on every path",
};

export const textOf = ({ outputs }: Ran, name: string): string =>
  stripVTControlCharacters(decode(outputs.get(name) ?? new Uint8Array()));

export function checkFindings(ran: Ran, inputs: Inputs): Finding[] {
  // Synthesis checks again, and would repeat these under other names.
  const [reports = ""] = ran.log.split(`${CHECKED}\n`, 1);
  return reports.split(/^Warning: /m).flatMap((report): Finding[] => {
    const [, signal, bit] = /^[^\n]*?\.\\(\S+?)(?: \[(\d+)\])?(?::\n| is used but)/.exec(report) ?? [];
    if (report.startsWith("found logic loop")) {
      const named = /^ +wire \\(\S+)/m.exec(report)?.[1] ?? "A signal";
      return [{ code: "combinational-loop", signal: named, place: sourceIn(report, inputs) }];
    }
    if (signal === undefined || !/^(?:Wire|multiple|Drivers)/.test(report)) return [];
    return [{ code: report.startsWith("Wire") ? "undriven" : "multiple-drivers", signal, bit }];
  });
}

export function latchFindings(ran: Ran, inputs: Inputs): Finding[] {
  return textOf(ran, LATCHES)
    .split(/^ *end$/m)
    .flatMap((cell): Finding[] => {
      const signal = /connect \\Q [^\\\n]*\\(\S+)/.exec(cell)?.[1];
      return signal === undefined ? [] : [{ code: "latch", signal, place: sourceIn(cell, inputs) }];
    });
}

function sourceIn(report: string, inputs: Inputs): Place | undefined {
  const [, file = "", line, column] = /(?:source: |\\src ")(.*?):(\d+)\.(\d+)/.exec(report) ?? [];
  const path = inputs.pathOf(file);
  return path === undefined ? undefined : { path, line: Number(line), column: Number(column) };
}

export function merged(findings: Finding[], signals: Signals): JobDiagnostic[] {
  // The elements of an array, and the copies that a generate loop makes, are one mistake.
  const groups = Map.groupBy(findings, ({ code, signal }) => `${code} ${signal.replaceAll(/\[\d+\]/g, "")}`);
  return [...groups.values()].flatMap((group): JobDiagnostic[] => {
    const [first] = group;
    if (!first) return [];
    const { code, signal, place } = first;
    const bits = group.flatMap((each) => (each.signal === signal && each.bit ? [Number(each.bit)] : []));
    const message = `${signal}${ranges(bits)} ${WORDING[code]}`;
    const known = place ?? (signal.includes(" ") ? NOWHERE : signals.placeOf(signal));
    return [{ severity: "warning", code, message, ...known }];
  });
}

/** As in `[7:4,1]`. */
function ranges(bits: number[]): string {
  const runs: { high: number; low: number }[] = [];
  for (const bit of [...new Set(bits)].toSorted((a, b) => b - a)) {
    const last = runs.at(-1);
    if (last?.low === bit + 1) last.low = bit;
    else runs.push({ high: bit, low: bit });
  }
  const shown = runs.slice(0, 6).map(({ high, low }) => (high === low ? high : `${high}:${low}`));
  return runs.length === 0 ? "" : `[${shown.join(",")}${runs.length > 6 ? ",…" : ""}]`;
}
