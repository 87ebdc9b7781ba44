// Turns what the netlist checks found into diagnostics, each with a message and a position.
import { clip } from "../../../../shared/base/text.ts";
import type { JobDiagnostic } from "../../../../shared/jobs/protocol/plan.ts";
import { formatPosition, type Inputs, type SourcePosition } from "./inputs.ts";
import type { Finding } from "./netlist/checks.ts";
import type { Signals } from "./signals.ts";

/** Looking a finding up in the sources takes time, and far fewer than this are shown. */
const MAX_PLACED_OF_A_KIND = 300;
const MAX_STATEMENTS = 12;

/** A variable that only holds an intermediate value is neither a latch nor shared. */
export function realFindings(findings: Finding[], signals: Signals): Finding[] {
  // The elements of an array, and the copies that a generate loop makes, are one mistake.
  const groups = Map.groupBy(findings, ({ code, signal }) => `${code} ${signal.replaceAll(/\[\d+\]/g, "")}`);
  return [...groups.values()].flatMap((group) => {
    const first = group.find(({ isUnread }) => !isUnread) ?? group[0];
    if (!first || (first.isUnread && signals.isTemporary(first.signal))) return [];
    if (first.code === "undriven" && signals.isSelfDriven(first.signal)) return [];
    return first.code === "multiple-drivers" && signals.hasStrength(first.signal) ? [] : [first];
  });
}

export function warningsFor(findings: Finding[], signals: Signals, inputs: Inputs): JobDiagnostic[] {
  const kinds = Map.groupBy(findings, ({ code }) => code);
  const warnings = [...kinds.values()].flatMap((kind) =>
    kind.slice(0, MAX_PLACED_OF_A_KIND).flatMap((finding) =>
      reportsOf(finding, signals, inputs).map(([place, message]): JobDiagnostic => ({
        severity: "warning",
        code: finding.code,
        message,
        ...place,
      })),
    ),
  );
  // Each instance of a module repeats its mistakes under another name.
  return firstOfEach(warnings, ({ code, message, path, line, column }) =>
    [code, path, line, column, /[^.\s]*(?=\s)/.exec(message)].join(" "),
  );
}

function reportsOf(
  { code, signal, bits, drivers }: Finding,
  signals: Signals,
  inputs: Inputs,
): [SourcePosition, string][] {
  const name = signal + ranges(bits);
  if (code === "undriven") return [[signals.declarationOf(signal), `${name} is used but has no driver`]];
  if (code === "latch") {
    const place = inputs.placeOf(drivers[0]?.source ?? "") ?? signals.declarationOf(signal);
    const isMeant = inputs.itemAt(place)?.item.word === "always_latch";
    return isMeant ? [] : [[place, `${name} gets a latch, since it is not assigned on every path`]];
  }
  const statements = signals.statementsOf(drivers.slice(0, 100));
  if (code === "multiple-drivers") {
    const places = onePerLine(
      statements.map((place) => place ?? signals.declarationOf(signal)),
      (place) => place,
    );
    return places.map((place) => {
      const others = places.filter((other) => other !== place).map(formatPosition);
      return [
        place,
        `${name} has more than one driver${others.length > 0 ? `: also at ${others.join(", ")}` : ""}`,
      ];
    });
  }
  if (statements.some((place) => place && waitsForTime(place, inputs))) return [];
  const names = [...new Set(drivers.map((driver) => driver.signal))];
  const loop = clip([...names, signal].join(" → "), 600);
  const members = statements.flatMap((place, at) => (place ? [{ place, name: drivers[at]?.signal }] : []));
  if (members.length === 0) members.push({ place: signals.declarationOf(signal), name: signal });
  return onePerLine(members, ({ place }) => place).map((member) => [
    member.place,
    `${member.name} is in a combinational loop${names.length > 1 ? `: ${loop}` : ""}`,
  ]);
}

/** Whether a block waits for a delay, like `always #5 clk = ~clk`. It is lowered without that, and looks like a loop. */
function waitsForTime(place: SourcePosition, inputs: Inputs): boolean {
  const at = inputs.itemAt(place);
  const words = at?.item.word === "always" ? at.file.words(at.item) : [];
  return words.includes("#") && !words.includes("@");
}

function onePerLine<T>(entries: T[], placeOf: (entry: T) => SourcePosition): T[] {
  return firstOfEach(entries, (entry) => formatPosition(placeOf(entry))).slice(0, MAX_STATEMENTS);
}

const firstOfEach = <T>(entries: T[], keyOf: (entry: T) => string): T[] =>
  [...Map.groupBy(entries, keyOf).values()].flatMap((group) => group.slice(0, 1));

/** Writes bit numbers as ranges, as in `[7:4,1]`. */
function ranges(bits: number[]): string {
  const runs: { high: number; low: number }[] = [];
  for (const bit of [...new Set(bits)].toSorted((a, b) => b - a)) {
    const last = runs.at(-1);
    if (last?.low === bit + 1) last.low = bit;
    else runs.push({ high: bit, low: bit });
  }
  const first = runs.slice(0, 6).map(({ high, low }) => (high === low ? high : `${high}:${low}`));
  return runs.length === 0 ? "" : `[${first.join(",")}${runs.length > 6 ? ",…" : ""}]`;
}
