// Lowers as much of a design as can be lowered, checks that, and says what is missing.
import { SECOND } from "../../../../shared/base/limits.ts";
import { decode } from "../../../../shared/base/text.ts";
import type { JobDiagnostic, Skip } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping } from "../../../../shared/jobs/protocol/skipped.ts";
import { NOWHERE } from "../common/engine.ts";
import { findCulprit } from "./culprits.ts";
import { realFindings, warningsFor } from "./findings.ts";
import {
  DESIGN,
  DIAGNOSTICS_FILE,
  formatPosition,
  type Inputs,
  type LocatedItem,
  READ,
  type SourcePosition,
  startOf,
} from "./inputs.ts";
import type { Finding } from "./netlist/checks.ts";
import { CHECK_NETLIST } from "./printout.ts";
import {
  asSynthesisReads,
  MAX_WORDS,
  withOneEdge,
  withOpenCells,
  withPlainNets,
  withShallowMemories,
} from "./rewrites.ts";
import { leafOf, Signals } from "./signals.ts";
import { errorsIn, printedBy, slangDiagnostics, yosysError } from "./slang-diagnostics.ts";
import { runInThread } from "./threads.ts";
import { countInWords } from "./triage.ts";
import type { YosysResult } from "./yosys-thread.ts";

/**
 * The front end drops its whole netlist for one block that it cannot lower, unless it was told to expect a
 * diagnostic. So it is told to expect the harmless one that this file causes.
 */
const EMPTY_ITEM = "empty~";
const KEEP_GOING = `test_slangdiag -expect "extra ';' has no effect"`;

const frontEnd = (unrollLimit: number) =>
  `${KEEP_GOING}; ${READ} --no-proc --ignore-initial --ignore-timing --ignore-assertions --allow-dual-edge-ff --unroll-limit ${unrollLimit} ${EMPTY_ITEM} ${DESIGN}`;
const CHECK = `tee -q proc_clean; proc_rmdead; proc_prune; tee -q proc_mux; tee -q proc_clean; ${CHECK_NETLIST}`;

/** Long loops can take minutes. A first pass stops them early, so that there is an answer to fall back on. */
const [SHORT_LOOPS, LONG_LOOPS] = [150, 20_000];
const TIME_FOR_LONG_LOOPS = 10 * SECOND;
const REWRITES = [withOneEdge, withShallowMemories, withOpenCells, withPlainNets];
const MAX_ATTEMPTS = 30;
const UNSUPPORTED = "Yosys does not support this construct";
const CRASHED = "the engine broke down on it";
const CHECKS = "the checks for drivers, latches and loops";

/** Something that the netlist lacks. */
interface Gap extends SourcePosition {
  message: string;
}

interface Lowered {
  /** Undefined if there is no netlist, for the reason in the last gap. */
  findings?: Finding[];
  gaps: Gap[];
}

export interface Checked {
  diagnostics: JobDiagnostic[];
  skipped: Skip[];
  /** False if time or memory ran out. */
  repeatable?: boolean;
}

/** When `timeLimit` aborts, this returns what has been found so far. */
export async function checkNetlist(
  inputs: Inputs,
  signal: AbortSignal,
  timeLimit: AbortSignal,
): Promise<Checked> {
  const removed: Gap[] = [];
  let isLate = false;
  const within = (limit: number, ...deadlines: AbortSignal[]) =>
    lower(inputs, limit, removed, AbortSignal.any([signal, ...deadlines])).catch((error: unknown) => {
      if (signal.aborted || !deadlines.some(({ aborted }) => aborted)) throw error;
      isLate = true;
      return undefined;
    });
  const start = Date.now();
  let lowered = await within(SHORT_LOOPS, timeLimit);
  if (lowered?.gaps.some(({ message }) => message.startsWith("unroll limit"))) {
    const deadline = AbortSignal.timeout(TIME_FOR_LONG_LOOPS + Date.now() - start);
    const fuller = await within(LONG_LOOPS, timeLimit, deadline);
    if (fuller?.findings) lowered = fuller;
  }
  const message = "lowering it takes too long. Name a smaller top, or raise the policy's jobTimeoutSeconds";
  const checked = report(lowered ?? { gaps: [{ ...NOWHERE, message }] }, inputs);
  const hasCrashed = lowered?.gaps.some((gap) => gap.message === CRASHED);
  return { ...checked, repeatable: !isLate && !hasCrashed };
}

async function lower(
  inputs: Inputs,
  unrollLimit: number,
  removed: Gap[],
  signal: AbortSignal,
): Promise<Lowered> {
  const rewrite = (text: string, isPlainVerilog: boolean) =>
    REWRITES.reduce((rewritten, each) => each(rewritten), asSynthesisReads(text, isPlainVerilog));
  const run = (script: string, without?: LocatedItem[]) =>
    runInThread(
      { script, files: inputs.files(rewrite, without).set(EMPTY_ITEM, ";\n"), outputs: [DIAGNOSTICS_FILE] },
      signal,
    );
  const stops = async (without: LocatedItem[]) =>
    (await run(frontEnd(unrollLimit), without)).ending !== "finished";
  for (let attempt = 1; ; attempt++) {
    const ran = await run(`${frontEnd(unrollLimit)}; ${CHECK}`);
    const found = slangDiagnostics(printedBy(ran), inputs);
    const errors = errorsIn(found);
    if (ran.findings) {
      // A task such as $fwrite drives nothing, and nor does an initial value.
      const gaps = errors.filter(
        ({ message }) => !/^unsupported system task|design initialization/.test(message),
      );
      return { findings: ran.findings, gaps: [...removed, ...gaps, ...found.flatMap(cutOff)] };
    }
    let obstacle = obstacleIn(ran, inputs) ?? errors[0];
    if (!obstacle && /^(?:Assert|Abort|Internal|Feature)/.test(yosysError(ran))) {
      const culprit = await findCulprit(inputs, stops);
      obstacle = culprit && { ...startOf(culprit), message: UNSUPPORTED };
    }
    const at = obstacle && inputs.itemAt(obstacle);
    if (!obstacle || !at || attempt === MAX_ATTEMPTS || !inputs.leaveOut(at)) {
      const message = ran.ending === "crashed" ? CRASHED : yosysError(ran);
      return { gaps: [obstacle ?? { ...NOWHERE, message }] };
    }
    if (!/^\$(?:info|warning)$/.test(at.item.word)) removed.push(obstacle);
  }
}

/** A fixed index into the part of a memory that the checks do not see. */
function cutOff(warning: JobDiagnostic): Gap[] {
  const isCut =
    warning.code === "index-oob" &&
    new RegExp(`\\b(?:${MAX_WORDS - 1}|${MAX_WORDS})\\b[^']*'$`).test(warning.message);
  return isCut ? [{ ...warning, message: `only the first ${MAX_WORDS} words of an array are checked` }] : [];
}

/** The construct at which the front end gave up altogether. */
export function obstacleIn({ stdout }: YosysResult, inputs: Inputs): Gap | undefined {
  const place = inputs.placeOf(/Source line (.*?:\d+:\d+): /.exec(decode(stdout))?.[1] ?? "");
  return place && { ...place, message: UNSUPPORTED };
}

function report({ findings, gaps }: Lowered, inputs: Inputs): Checked {
  const places = [...new Map(gaps.map((gap) => [formatPosition(gap), gap])).values()];
  const scope = findings ? "here" : "at all";
  const notes = places.map(({ message, path, line, column }): JobDiagnostic => ({
    severity: "info",
    code: "not-lowered",
    message: `Drivers, latches and loops were not checked ${scope}: ${message}`,
    path,
    line,
    column,
  }));
  const reasons = places
    .map((gap) => (gap.path === null ? gap.message : `${formatPosition(gap)}: ${gap.message}`))
    .join("; ");
  if (!findings)
    return {
      diagnostics: notes,
      skipped: [skipping(CHECKS, `The design cannot be lowered to a netlist: ${reasons}.`)],
    };

  // What is missing from the netlist may be all that drives a signal.
  const missing = new Set([
    ...inputs.namesLeftOut(),
    ...places.map((gap) => inputs.itemAt(gap)).flatMap((at) => at?.file.words(at.item) ?? []),
  ]);
  const certain = findings.filter(({ code, signal }) => code !== "undriven" || !missing.has(leafOf(signal)));
  const signals = new Signals(inputs);
  const what = `${CHECKS} at ${countInWords(places.length, "place")}`;
  return {
    diagnostics: [...warningsFor(realFindings(certain, signals), signals, inputs), ...notes],
    skipped:
      places.length === 0
        ? []
        : [skipping(what, `The rest was checked. These cannot be lowered to a netlist: ${reasons}.`)],
  };
}
