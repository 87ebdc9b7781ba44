// A run of the model as a job's waveform, with the design's own names.
import { Indexer } from "../../../../../shared/waves/indexer.ts";
import type { Artifact } from "../../common/engine.ts";
import { cutArtifact } from "../../common/log.ts";
import { Spool } from "../../common/spool.ts";
import type { Circuit } from "./circuit.ts";
import type { Signal } from "./nets.ts";
import { replay, type Run } from "./run.ts";

export const STEP_TIME = 10;

/** The last moment of a step, whose values the next edge sees. */
export const endOf = (step: number): number => (step + 1) * STEP_TIME - 1;

/** Inputs change with the clock's rise, as the outputs of another module's registers would. */
export function waveformOf(circuit: Circuit, run: Run, top: string): Artifact {
  const { graph, clock } = circuit;
  const signals = circuit.signals
    .filter(({ name, bits }) => bits.length > 0 && !name.includes("bondpad$"))
    .toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const lines = ["$timescale 1ns $end", ...declarations(signals, top), "$enddefinitions $end"];
  // One more step gives the edge that sees the last values.
  const steps = [...run.steps, ...run.steps.slice(-1)];
  const shown: string[] = [];
  const end = run.steps.length * STEP_TIME;
  let time = 0;
  const bits = signals.flatMap((signal) => signal.bits);
  for (const valueOf of replay(graph, { ...run, steps }, bits, { clock })) {
    lines.push(`#${time}`);
    if (time === end && clock === undefined) break;
    for (const [index, signal] of signals.entries()) {
      const value = signal.bits.map(valueOf).toReversed().join("");
      if (value !== shown[index])
        lines.push(value.length > 1 ? `b${value} ${codeOf(index)}` : value + codeOf(index));
      shown[index] = value;
    }
    if (time === end) break;
    time += clock === undefined ? STEP_TIME : STEP_TIME / 2;
  }
  return vcdArtifact(lines);
}

export function vcdArtifact(lines: string[]): Artifact {
  const vcd = Buffer.from(`${lines.join("\n")}\n`);
  const indexed = new Spool();
  const indexer = new Indexer((bytes) => indexed.write(bytes));
  indexer.add(vcd);
  indexer.end(false);
  return { ...cutArtifact("waveform.vcd", vcd), indexed };
}

export const codeOf = (index: number) => `n${index.toString(36)}`;

/** `signals` are sorted by name. Without a `top`, their names begin with their outermost scope. */
export function declarations(signals: Signal[], top = ""): string[] {
  const lines: string[] = [];
  const open: string[] = [];
  const enter = (scopes: string[]) => {
    for (; open.some((scope, at) => scope !== scopes[at]); open.pop()) lines.push("$upscope $end");
    for (const scope of scopes.slice(open.length)) {
      open.push(scope);
      lines.push(`$scope module ${scope} $end`);
    }
  };
  for (const [index, { name, bits, range }] of signals.entries()) {
    const parts = `${top}.${name}`.replaceAll(/\s/g, "_").split(".").filter(Boolean);
    enter(parts.slice(0, -1));
    lines.push(`$var wire ${bits.length} ${codeOf(index)} ${parts.at(-1)} ${range && `${range} `}$end`);
  }
  enter([]);
  return lines;
}
