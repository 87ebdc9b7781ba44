// The viewer's only way out: a few read-only tools, and the parts of their results that it uses.
import * as z from "zod/mini";
import type { View } from "./view.ts";

export type ToolName = "waves.sample" | "waves.find" | "waves.compare" | "waves.trace" | "jobs.result";

/** Gives a tool's result, or rejects with an error whose message is for people. The host adds the project. */
export type CallTool = (name: ToolName, args: Record<string, unknown>) => Promise<unknown>;

const SIGNALS_IN_CALL = 40;

const text = z.nullish(z.string());
const number = z.nullish(z.number());

const listing = z.object({
  timescale: z.nullable(z.string()),
  startTime: z.nullable(z.number()),
  endTime: z.number(),
  stop: z.string(),
  hasAllSignals: z.boolean(),
  /** A scope has the width 0. */
  names: z.array(z.tuple([z.string(), z.number()])),
  total: z.number(),
});
export type Listing = z.output<typeof listing>;

/** One change, or several up to a later time, and then whether any of those was to an unknown value. */
const entry = z.tuple([z.number(), z.nullable(z.string()), z.optional(z.number()), z.optional(z.boolean())]);

const trace = z.object({ width: z.number(), entries: z.array(entry), next: number, problem: text });
export type Trace = z.output<typeof trace>;

/** A signal with a value and the line that drives it, as `waves.trace` and `waves.compare` give them. */
const finding = z.object({
  signal: z.string(),
  value: text,
  expected: text,
  time: number,
  changedAt: number,
  path: text,
  line: number,
  text,
  was: text,
  effectOf: text,
  conditions: z.nullish(z.array(z.string())),
  candidates: z.nullish(z.array(z.string())),
  depth: number,
  note: text,
});
export type Finding = z.output<typeof finding>;

export interface Frame {
  from: number;
  to: number;
  columns: number;
}

/** Whose traces to load: a run's own, or those that are 1 where it differs from another. */
export type Source = Pick<View, "jobId" | "against">;

export class Tools {
  readonly #call: CallTool;
  readonly #view: View;

  constructor(call: CallTool, view: View) {
    this.#call = call;
    this.#view = view;
  }

  async #ask<Result>(name: ToolName, args: Record<string, unknown>, result: z.ZodMiniType<Result>) {
    const { jobId, artifact } = this.#view;
    const reply = await this.#call(name, {
      jobId,
      ...(artifact && name !== "jobs.result" && { artifact }),
      ...args,
    });
    const parsed = z.safeParse(result, reply);
    if (!parsed.success) throw new Error(`The viewer cannot read the result of ${name}. Reload the page.`);
    return parsed.data;
  }

  async list(view: { scope?: string; match?: string; offset?: number }): Promise<Listing> {
    return (await this.#ask("waves.sample", { signals: [], view }, z.object({ view: listing }))).view;
  }

  async #page({ jobId, against }: Source, names: string[], frame: Frame) {
    const args = {
      jobId,
      signals: names.slice(0, SIGNALS_IN_CALL),
      view: { ...frame, ...(against && { against }) },
    };
    const result = z.object({ view: z.object({ traces: z.array(trace).check(z.minLength(1)) }) });
    return (await this.#ask("waves.sample", args, result)).view.traces;
  }

  /** The whole traces of the first names, and at least of one. It gives up when `isWanted` says no. */
  async traces(source: Source, names: string[], frame: Frame, isWanted = () => true): Promise<Trace[]> {
    const traces = await this.#page(source, names, frame);
    const last = traces.at(-1);
    while (typeof last?.next === "number") {
      if (!isWanted()) return traces.slice(0, -1);
      const { next: from } = last;
      const columns = Math.ceil((frame.columns * (frame.to - from + 1)) / (frame.to - frame.from + 1));
      const name = names.slice(traces.length - 1, traces.length);
      const [rest] = await this.#page(source, name, { from, to: frame.to, columns });
      last.entries.push(...(rest?.entries ?? []).filter(([time]) => time >= from));
      last.next = rest?.next;
    }
    return traces;
  }

  async entries(signal: string, from: number, to: number) {
    const [found] = await this.traces({ jobId: this.#view.jobId }, [signal], { from, to, columns: 1 });
    return found?.entries ?? [];
  }

  /** `outputs` are those that differ in a counterexample to equivalence. */
  async failure() {
    const comparison = z.object({ differing: z.nullish(z.array(z.string())) });
    const result = z.object({ failureTime: number, equivalence: z.nullish(comparison) });
    const { failureTime, equivalence } = await this.#ask("jobs.result", {}, result);
    return { failureTime: failureTime ?? undefined, outputs: equivalence?.differing ?? [] };
  }

  compare(against: string) {
    return this.#ask(
      "waves.compare",
      { against },
      z.object({ differences: z.array(finding), agreeUpTo: z.optional(z.number()), note: text }),
    );
  }

  trace(signal: string, at: number) {
    return this.#ask("waves.trace", { signal, at }, z.object({ steps: z.array(finding), note: text }));
  }

  find(when: string, from: number) {
    return this.#ask(
      "waves.find",
      { when, from, limit: 1 },
      z.object({ times: z.array(z.number()), searchedTo: z.number(), note: text }),
    );
  }
}
