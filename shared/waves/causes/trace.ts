// waves.trace: why a signal has its value, back through the assignments that gave it.
import { z } from "zod";
import { invalidArgument } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import { clip, counted } from "../../base/text.ts";
import { hasXz } from "../../rtl/values/bits.ts";
import { bitsOf, boundsOf, chooseOne } from "../choose.ts";
import { hexOf } from "../hex.ts";
import { plainName, signalName } from "../name-patterns.ts";
import { timeIn, waveTime } from "../time.ts";
import { MAX_VALUE } from "./compare.ts";
import { nameOf, type Read } from "./evidence.ts";
import { directoryOf } from "./pairs.ts";
import { type Reason, reasonFor } from "./reasons.ts";
import { type Recorded, Run } from "./run.ts";

const MAX_STEPS = 20;
/** How far an `x` is followed. */
const MAX_VISITS = 2000;
const MAX_WORK = 300_000;
const MAX_INPUTS = 8;

export const traceInput = { signal: signalName, at: waveTime, depth: z.int().min(0).max(20).optional() };
type Request = z.output<z.ZodObject<typeof traceInput>>;

const step = z.object({
  signal: z.string(),
  value: z.string().nullable(),
  changedAt: z.int().optional(),
  path: z.string().optional(),
  line: z.int().optional(),
  text: z.string().optional(),
  depth: z.int(),
  conditions: z.array(z.string()).optional(),
  candidates: z.array(z.string()).optional(),
  note: z.string().optional(),
});
type Step = z.output<typeof step>;

export const traceFields = {
  steps: z.array(step),
  timescale: z.string().nullable(),
  note: z.string().optional(),
};

interface Node {
  read: Read;
  reason: Reason;
  depth: number;
  inputs: Node[];
  note?: string;
}

export function* traceSignal(
  job: Recorded,
  request: Request,
): Work<z.output<z.ZodObject<typeof traceFields>>> {
  const { waveform } = job;
  const { timescale, startTime, endTime } = waveform;
  const time = timeIn(timescale, request.at, "at");
  const chosen = yield* chooseOne(waveform, request.signal, "signal");
  const change = yield* waveform.valueAt(chosen.signal.net, time);
  if (!change) {
    const span = startTime === null ? "holds no values" : `runs from ${startTime} to ${endTime}`;
    const [gap] = waveform.gaps(time, time);
    throw invalidArgument(
      "at",
      `${chosen.name} has no recorded value at ${time}. The waveform ${span}${gap ? `, with a gap from ${gap.from}` : ""}.`,
    );
  }
  const run = yield* Run.of(job, yield* directoryOf(waveform));
  const [value, word] = [bitsOf(chosen, change.value), run.place(plainName(chosen.signal.name))];
  if ("reason" in word) {
    const only = {
      signal: chosen.name,
      value: shown(value),
      changedAt: change.time,
      depth: 0,
      note: `Stopped: ${word.reason}.`,
    };
    return { steps: [only], timescale };
  }
  const offset = chosen.signal.width - chosen.skip - chosen.width;
  const read = { ...word, offset, bits: chosen.signal.type || value.startsWith("=") ? "?" : value, time };
  const tracer = new Tracer(run);
  const root = yield* tracer.node(read, 0);
  if (hasXz(read.bits)) yield* tracer.followUnknown(root, request.depth ?? Infinity);
  else yield* tracer.spread(root, request.depth ?? 3);

  const steps = flatten(root).map((node) => stepOf(run, node));
  const skipped = steps.length - MAX_STEPS;
  if (skipped > 0) steps.splice(MAX_STEPS / 4, skipped);
  const notes = [
    ...(skipped > 0 ? [`${counted(skipped, "step")} in the middle are left out.`] : []),
    ...tracer.notes,
  ];
  return { steps, timescale, note: notes.join(" ") || undefined };
}

class Tracer {
  readonly notes = new Set<string>();
  readonly #run: Run;
  readonly #seen = new Set<string>();
  #count = 0;

  constructor(run: Run) {
    this.#run = run;
  }

  *node(read: Read, depth: number): Work<Node> {
    this.#count++;
    const reason = yield* reasonFor(this.#run, read);
    this.#seen.add(this.#keyOf(read));
    return { read, reason, depth, inputs: [] };
  }

  /** The same bits with the same value since the same time have the same reason. */
  #keyOf(read: Read): string {
    const [local] = read.via ?? [];
    const since = local ? `${local.at.line} ${local.guards.length}` : this.#run.change(read, read.time)?.time;
    return `${nameOf(read)} ${read.offset} ${read.bits} ${since}`;
  }

  /** Level by level, so that a limit leaves out what is farthest. A mere copy takes no level. */
  *spread(root: Node, depth: number): Work<void> {
    const queue = [{ node: root, level: 0, chain: [root] }];
    for (let next; (next = queue.shift());) {
      const { node, chain } = next;
      const level = next.level + Number(!node.reason.isCopy);
      if (level > depth) continue;
      const fresh = this.#fresh(node, node.reason.inputs, chain);
      if (fresh.length > MAX_INPUTS) node.note = `${fresh.length - MAX_INPUTS} more inputs are left out.`;
      for (const read of fresh.slice(0, MAX_INPUTS)) {
        if (this.#count >= MAX_STEPS || this.#run.work > MAX_WORK)
          return void this.notes.add("Not all steps of this depth fit. Trace on from one of these signals.");
        const input = yield* this.node(read, node.depth + 1);
        node.inputs.push(input);
        queue[input.reason.isCopy ? "unshift" : "push"]({ node: input, level, chain: [...chain, input] });
      }
    }
  }

  /** Along one path, each time to the input that has been `x` or `z` the longest. */
  *followUnknown(root: Node, depth: number): Work<void> {
    const chain = [root];
    for (let node = root; ;) {
      const unknown = node.reason.inputs.filter(({ bits }) => hasXz(bits));
      const unrecorded = node.reason.inputs.filter(({ bits }) => bits.includes("?"));
      const since = (read: Read) =>
        read.outOfRange ? -1 : (this.#run.change(read, read.time)?.time ?? read.time);
      const [read, ...others] = this.#fresh(node, unknown.length > 0 ? unknown : unrecorded, chain).toSorted(
        (a, b) => since(a) - since(b),
      );
      if (!read) {
        if (unknown.length > 0)
          node.note ??= "It began here: it depends only on unknown values above, so nothing resets these.";
        else if (node.reason.isAssigned) node.note ??= "It began here: this line makes it from known values.";
        if (node.reason.showsInputs)
          for (const each of this.#fresh(node, node.reason.inputs, chain).slice(0, MAX_INPUTS))
            node.inputs.push(yield* this.node(each, node.depth + 1));
        return;
      }
      if (node.depth >= depth || this.#count >= MAX_VISITS || this.#run.work > MAX_WORK)
        return void this.notes.add(`It began further back. Trace on from ${nameOf(read)} at ${read.time}.`);
      if (others.length > 0)
        node.note = `Also unknown: ${others
          .slice(0, 3)
          .map(({ variable, word }) => variable.declaration.name + word)
          .join(", ")}.`;
      const input = yield* this.node(read, node.depth + 1);
      node.inputs.push(input);
      chain.push((node = input));
    }
  }

  /** The inputs that are no step yet. One that is its own cause within a time step is noted as a loop. */
  #fresh(node: Node, inputs: Read[], chain: Node[]): Read[] {
    const byKey = new Map(inputs.map((read) => [this.#keyOf(read), read]));
    for (const [key, read] of byKey) {
      if (!this.#seen.has(key)) continue;
      byKey.delete(key);
      const start = chain.findIndex((each) => each.read.time === read.time && this.#keyOf(each.read) === key);
      const isLoop = start >= 0 && chain.slice(start).every(({ reason }) => reason.isCombinational);
      if (isLoop) node.note = `Stopped: a combinational loop leads back to ${nameOf(read)}.`;
    }
    return [...byKey.values()];
  }
}

function flatten(root: Node): Node[] {
  const nodes: Node[] = [];
  const open = [root];
  for (let node; (node = open.pop()); open.push(...node.inputs.toReversed())) nodes.push(node);
  return nodes;
}

const shown = (value: string) => clip(hexOf(value), MAX_VALUE);

function stepOf(run: Run, { read, reason, depth, note }: Node): Step {
  const { at, endLine, changedAt, conditions, candidates } = reason;
  const real = run.change(read, read.time)?.value;
  return {
    signal: nameOf(read) + selectOf(run, read),
    value: real?.startsWith("=") ? shown(real) : read.bits.includes("?") ? null : shown(read.bits),
    changedAt,
    ...at,
    text: at && run.sources?.quote(at, endLine),
    depth,
    conditions: conditions?.length ? conditions : undefined,
    candidates: candidates?.length ? candidates : undefined,
    note: [reason.note, note].filter(Boolean).join(" ") || undefined,
  };
}

/** As `[7:4]`, or the empty text for a whole word. */
function selectOf(run: Run, read: Read): string {
  const signal = run.signalOf(read);
  if (!signal || signal.type || read.outOfRange || read.bits.length >= signal.width) return "";
  const [left, right] = boundsOf(signal);
  const indexOf = (offset: number) => (left >= right ? right + offset : right - offset);
  const [high, low] = [indexOf(read.offset + read.bits.length - 1), indexOf(read.offset)];
  return high === low ? `[${low}]` : `[${high}:${low}]`;
}
