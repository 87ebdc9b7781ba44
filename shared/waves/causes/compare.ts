// waves.compare: where two runs first part, with causes before their effects.
import { z } from "zod";
import { invalidArgument } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import { clip, counted, formatCount } from "../../base/text.ts";
import { hexOf } from "../hex.ts";
import { plainName, signalNames } from "../name-patterns.ts";
import { timeIn, waveTime } from "../time.ts";
import type { Slice } from "../waveform.ts";
import { type Blame, Blamer, keyOf } from "./blame.ts";
import { ordered } from "./order.ts";
import { pairSignals } from "./pairs.ts";
import {
  agreement,
  type Parting,
  PartingSearch,
  type Scaled,
  scalesOf,
  sharedStretches,
} from "./partings.ts";
import { type Recorded, Run } from "./run.ts";

const ROWS = 4;
const MAX_EXAMINED = 400;
/** In the units of `Run.work`. It takes a second or two. */
const MAX_WORK = 300_000;
export const MAX_VALUE = 140;

export const compareInput = {
  signals: signalNames.optional(),
  from: waveTime.optional(),
  limit: z.int().min(1).max(30).optional(),
};
type Request = z.output<z.ZodObject<typeof compareInput>>;

const difference = z.object({
  signal: z.string(),
  time: z.number(),
  value: z.string(),
  expected: z.string(),
  path: z.string().optional(),
  line: z.int().optional(),
  text: z.string().optional(),
  was: z.string().optional(),
  effectOf: z.string().optional(),
  note: z.string().optional(),
});

export const compareFields = {
  differences: z.array(difference),
  timescale: z.string().nullable(),
  /** Without a difference, the last time that was compared. */
  agreeUpTo: z.number().optional(),
  note: z.string().optional(),
};

export function* compareRuns(
  job: Recorded,
  against: Recorded,
  { signals, from, limit }: Request,
): Work<z.output<z.ZodObject<typeof compareFields>>> {
  const [scale, theirScale] = scalesOf(job.waveform, against.waveform);
  const { timescale } = job.waveform;
  const scaled: [Scaled, Scaled] = [
    { ...job, scale },
    { ...against, scale: theirScale },
  ];
  const stretches = sharedStretches(scaled, timeIn(timescale, from ?? 0, "from", "up") * scale);
  const last = stretches.at(-1);
  if (!last) {
    const spans = scaled.map(({ waveform: { startTime, endTime }, scale: each }) =>
      startTime === null ? "nothing" : `${(startTime * each) / scale} to ${(endTime * each) / scale}`,
    );
    throw invalidArgument(
      from ? "from" : "against",
      `There is no time to compare. This job recorded ${spans[0]}, and the other ${spans[1]}.`,
    );
  }
  const { pairs, ours, theirs, notes } = yield* pairSignals(job.waveform, against.waveform, signals);
  const agree = agreement(job.isTwoState !== against.isTwoState);
  const { partings, reached } = yield* new PartingSearch(scaled, agree).find(pairs, stretches);
  if (job.isTwoState !== against.isTwoState)
    notes.push("One simulator has no x or z, so those match any value.");
  if (scale !== theirScale)
    notes.push(`The other job's timescale is ${against.waveform.timescale}. All times are in this job's.`);

  const [first] = partings;
  const end = first?.time ?? reached ?? last.to;
  notes.push(...unseen(stretches, end, from === undefined, scale));
  const summary = (sentences: string[]) => ({
    timescale,
    note: [...sentences, ...notes].join(" ") || undefined,
  });
  if (!first) {
    const next =
      reached === undefined
        ? endings(scaled)
        : [`That is as much as one call reads: go on with from ${Math.floor(end / scale) + 1}.`];
    return {
      differences: [],
      agreeUpTo: end / scale,
      ...summary([
        `The ${counted(pairs.length, "net")} that both jobs have agree up to ${end / scale}.`,
        ...next,
      ]),
    };
  }

  const runs = { ours: yield* Run.of(job, ours), theirs: yield* Run.of(against, theirs) };
  const blamer = new Blamer(runs, { ours: scale, theirs: theirScale }, agree);
  const isFiltered = Boolean(signals?.length);
  const blames = new Map<string, Blame>();
  const seen = new Set<string>();
  const waiting = partings.toReversed();
  for (
    let parting;
    seen.size < MAX_EXAMINED && runs.ours.work + runs.theirs.work < MAX_WORK && (parting = waiting.pop());
  ) {
    if (seen.has(keyOf(parting))) continue;
    const blame = yield* blamer.of(parting);
    seen.add(keyOf(parting)).add(keyOf(blame.origin));
    if (!blames.has(keyOf(blame.origin)))
      blames.set(keyOf(blame.origin), isFiltered ? { ...blame, origin: parting } : blame);
    // Going to the cause first finds it even among more differences than can be examined.
    if (!isFiltered && blame.after?.time === first.time) waiting.push(blame.after);
  }
  const groups = [
    ...Map.groupBy(
      ordered([...blames.values()], first.time, isFiltered || limit !== undefined),
      ({ at, origin }) => (at ? `${at.path}:${at.line}` : origin),
    ).values(),
  ];
  const starts = new Set(stretches.map((stretch) => stretch.from));
  const differences = groups
    .slice(0, limit ?? ROWS)
    .flatMap(([blame, ...others]) =>
      blame ? rowOf(blame, remarksOn(blame, others.length, first.time, starts), scale) : [],
    );
  const atFirst = partings.filter(({ time }) => time === first.time);
  const unexamined = atFirst.filter((parting) => !seen.has(keyOf(parting))).length;
  const more = groups.slice(limit ?? ROWS).some(([blame]) => blame?.origin.time === first.time);
  return {
    differences,
    ...summary([
      ...(more || unexamined > 0
        ? [`${counted(atFirst.length, "net")} differ at ${first.time / scale}.`]
        : []),
      ...(unexamined > 0
        ? [`${formatCount(unexamined)} of them were not examined: narrow them with signals.`]
        : []),
    ]),
  };
}

/** `others` more nets have the same line. `starts` are the times at which comparing starts or resumes. */
function remarksOn(blame: Blame, others: number, firstTime: number, starts: Set<number>): string[] {
  const { origin, at, was, after, note, isUnsure, candidates } = blame;
  const isCause = at !== undefined && !after && !isUnsure;
  // A register that went wrong before shows no input that differs, and so looks like a cause.
  const mayBeOlder = isCause && was === undefined && origin.time > 0 && starts.has(origin.time);
  return [
    note,
    mayBeOlder && "Not certain: it differs as the comparison starts, so the cause may lie earlier.",
    candidates &&
      `Other lines that may be to blame: ${candidates.map(({ path, line }) => `${path}:${line}`).join(", ")}.`,
    isCause && origin.time > firstTime && "This shows only after the first difference.",
    others > 0 && `The same line gives ${counted(others, "more difference")}.`,
  ].flatMap((remark) => remark || []);
}

function rowOf({ origin, at, text, was, after }: Blame, remarks: string[], scale: number) {
  const name = ({ signal }: Parting) => plainName(signal.name);
  const [value = "", expected = ""] = [origin.value, origin.expected].map((bits) =>
    clip(hexOf(bits), MAX_VALUE),
  );
  return {
    signal: name(origin),
    time: origin.time / scale,
    value,
    expected,
    ...at,
    text,
    was,
    effectOf: after && name(after),
    note: remarks.join(" ") || undefined,
  };
}

/** What lies before `end` and was not compared. */
function unseen(stretches: Slice[], end: number, isFromStart: boolean, scale: number): string[] {
  const [first, ...later] = stretches.filter(({ from }) => from <= end);
  return [
    ...(first && first.from > 0 && isFromStart
      ? [`Nothing before ${first.from / scale} is recorded in both.`]
      : []),
    ...(first && later.length > 0
      ? [
          `${counted(later.length, "gap")} in the recordings, the first after ${first.to / scale}, could not be compared.`,
        ]
      : []),
  ];
}

function endings([ours, theirs]: [Scaled, Scaled]): string[] {
  const [end, theirEnd] = [ours.waveform.endTime, (theirs.waveform.endTime * theirs.scale) / ours.scale];
  const isCut = [ours, theirs].some(({ waveform }) => waveform.stop !== "after_end");
  return [
    ...(end === theirEnd ? [] : [`This job's waveform ends at ${end}, and the other's at ${theirEnd}.`]),
    ...(isCut ? ["A recording stopped before its run did: record later times with dump.from."] : []),
  ];
}
