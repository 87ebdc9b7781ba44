import { isDeepStrictEqual } from "node:util";
import { clip, listSome } from "../../../../shared/base/text.ts";
import type { Statistics } from "../../../../shared/jobs/kinds/synthesize.ts";
import type { JobDiagnostic, Skip } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping } from "../../../../shared/jobs/protocol/skipped.ts";
import { isRtlFile } from "../../../../shared/sources/source-text.ts";
import { dataLinks } from "../common/data-links.ts";
import type { EngineResultOf, Job } from "../common/engine.ts";
import { elaborate } from "./elaborate.ts";
import { realFindings, warningsFor } from "./findings.ts";
import {
  DESIGN,
  DIAGNOSTICS_FILE,
  formatPosition,
  Inputs,
  type LocatedItem,
  READ,
  startOf,
} from "./inputs.ts";
import { obstacleIn } from "./lower.ts";
import { CHECK_NETLIST, printOnly } from "./printout.ts";
import { COUNT_RESET_BITS, mayLoseResets, RESET_BITS, resetBitsIn, withResetsRepeated } from "./resets.ts";
import { asSynthesisReads } from "./rewrites.ts";
import { Signals } from "./signals.ts";
import { errorsIn, printedBy, slangDiagnostics } from "./slang-diagnostics.ts";
import { countedPasses, readStatistics, STATISTICS_FILES } from "./statistics.ts";
import { runInThread } from "./threads.ts";
import { countInWords, summarize, triage } from "./triage.ts";
import { artifact, crashed, rejected, stopped } from "./verdicts.ts";
import type { YosysRequest, YosysResult } from "./yosys-thread.ts";

const MAX_ATTEMPTS = 8;

/** It ends by counting the flip-flops that have an asynchronous reset. */
const lowering = (options: string) =>
  [
    `${READ} --no-proc --ignore-timing --ignore-assertions ${options} ${DESIGN}`,
    // The front end's own last passes, with the checks before anything is optimized away.
    "proc_clean; tribuf; proc_rmdead; proc_prune; proc_init; proc_rom; tee -q proc_mux; proc_clean",
    CHECK_NETLIST,
    "opt_expr -keepdc; opt_clean",
    COUNT_RESET_BITS,
  ].join("; ");

/** An `initial` block that cannot be synthesized. With no `at`, all of them. */
interface Ignored {
  cause: JobDiagnostic;
  at?: LocatedItem;
}

export async function synthesize(job: Job, signal: AbortSignal): Promise<EngineResultOf<"synthesize">> {
  const { top } = job.plan;
  const inputs = new Inputs(job);
  const { ran: read, found: judged, skipped, lacksCells } = await elaborate(inputs, [], signal);
  if (read.ending === "crashed") return crashed();
  if (read.ending === "failed") return { ...rejected(top, errorsIn(judged), read), skipped };
  if (lacksCells) return { ...stopped("a black box's stub does not fit its use", read), skipped };

  const { ran, found, ignored } = await runYosys(inputs, signal);
  if (ran.ending === "crashed") return crashed();
  const obstacle = obstacleIn(ran, inputs);
  if (obstacle) return stopped(`Yosys does not support the construct at ${formatPosition(obstacle)}`, ran);
  if (ran.ending === "failed") return { ...rejected(top, found, ran), skipped };

  const { statistics: counts, memories } = readStatistics(ran, job.plan.options?.device);
  const signals = new Signals(inputs);
  const findings = realFindings(ran.findings ?? [], signals).filter(
    ({ code, isUnread }) => code !== "latch" || (counts.latches > 0 && !isUnread),
  );
  const diagnostics = triage([
    ...found,
    ...ignored.map(warningOf),
    ...warningsFor(findings, signals, inputs),
    ...notesOnResets(inputs),
  ]);
  const latches = findings.filter(({ code }) => code === "latch");
  const latchSignals = latches.slice(0, 20).map(({ signal: name }) => clip(name, 199));
  const kept = memories === 0 ? "" : `, and kept ${countInWords(memories, "memory array")} whole`;
  const lacksData = ignored.some((each) => readsData(each, inputs));
  const doubt = lacksData ? " An initial block that reads a data file was ignored, so this is no pass." : "";
  return {
    completed: true,
    passed: lacksData ? null : true,
    summary: `Synthesis${counts.device ? ` for ${counts.device}` : ""} gave ${describeSize(counts)}${kept}.${doubt} ${summarize(top, diagnostics)}`,
    diagnostics,
    skipped: [...ignored.map(skipOf), ...skipped],
    statistics: { ...counts, latchSignals },
    artifacts: [artifact("netlist.v", ran.stdout)],
  };
}

function describeSize(counts: Omit<Statistics, "latchSignals">): string {
  const { cells, luts, flipFlops, latches, rams = 0, lutRams = 0, dsps = 0, otherCells = {} } = counts;
  const [registers, latched] = [countInWords(flipFlops, "flip-flop"), countInWords(latches, "latch")];
  if (luts === undefined) return `${countInWords(cells, "cell")}, with ${registers} and ${latched}`;
  const others = Object.entries(otherCells).map(([type, count]) => `${count} ${type}`);
  const parts = [
    countInWords(luts, "LUT"),
    registers,
    countInWords(rams, "block RAM"),
    lutRams > 0 && countInWords(lutRams, "LUT RAM"),
    countInWords(dsps, "DSP"),
    latches > 0 && latched,
    others.length > 0 && `other cells (${listSome(others, 6, 40)})`,
  ];
  return new Intl.ListFormat("en-GB").format(parts.filter((part) => part !== false));
}

/** Initial values shape the netlist, so an initial block is dropped only when it stands in the way. */
async function runYosys(inputs: Inputs, signal: AbortSignal) {
  const run = async (options: string): Promise<{ ran: YosysResult; found: JobDiagnostic[] }> => {
    const ran = await runFlow(inputs, options, signal);
    return { ran, found: slangDiagnostics(printedBy(ran), inputs) };
  };
  const ignored: Ignored[] = [];
  for (let attempt = 1; ; attempt++) {
    const last = await run("");
    const obstacle = obstacleIn(last.ran, inputs);
    const errors: JobDiagnostic[] = obstacle
      ? [{ severity: "error", code: "yosys", ...obstacle }]
      : errorsIn(last.found);
    const [first] = errors;
    if (last.ran.ending !== "failed" || !first || errors.some(({ code }) => code === "data-file"))
      return { ...last, ignored };

    let isChanged = false;
    for (const cause of errors) {
      const at = inputs.itemAt(cause);
      if (!at || !/^(?:initial|\$info|\$warning)$/.test(at.item.word) || !inputs.leaveOut(at)) continue;
      isChanged = true;
      if (at.item.word === "initial") ignored.push({ cause, at });
    }
    if (isChanged && attempt < MAX_ATTEMPTS) continue;
    // The error may lie in a task or a macro that an initial block uses.
    return { ...(await run("--ignore-initial")), ignored: [{ cause: first }] };
  }
}

/** Repeated reset branches can cost gates, so they are used only if flip-flops would otherwise be lost. */
async function runFlow(inputs: Inputs, options: string, signal: AbortSignal): Promise<YosysResult> {
  const outputs = [DIAGNOSTICS_FILE, RESET_BITS, ...STATISTICS_FILES];
  const run = (script: string, sources: YosysRequest["files"]) =>
    runInThread({ script, files: new Map([...dataFiles(inputs.job), ...sources]), outputs }, signal);
  const passes = countedPasses(inputs.job.plan.options?.device);
  const whole = `${lowering(options)}; ${passes}; ${printOnly("write_verilog -noattr")}`;
  const plain = inputs.files(asSynthesisReads);
  const ran = await run(whole, plain);
  if (ran.ending !== "finished") return ran;
  const repeated = inputs.files((text, isPlain) => withResetsRepeated(asSynthesisReads(text, isPlain)));
  if (isDeepStrictEqual(plain, repeated)) return ran;
  const lowered = await run(lowering(options), repeated);
  return resetBitsIn(lowered) > resetBitsIn(ran) ? run(whole, repeated) : ran;
}

/** The engine's file system passes over each `..`, so a name that has one is stored without it. */
export function dataFiles(job: Job): [string, Uint8Array][] {
  // The first link for a name is the best, and a map keeps the last.
  return [...dataLinks(job)].toReversed().flatMap(([name, path]) => {
    const bytes = job.files.get(path);
    return bytes ? [[name.replace(/^(?:\.{0,2}\/)+/, ""), bytes]] : [];
  });
}

function readsData({ at }: Ignored, inputs: Inputs): boolean {
  const reads = (word: string) => /^\$(?:readmem[bh]|fread|fscanf|fgetc|fgets)$/.test(word);
  if (at) return at.file.words(at.item).some(reads);
  return [...inputs.job.files.keys()].some((path) => (inputs.text(path).match(/\$\w+/g) ?? []).some(reads));
}

const warningOf = ({ cause, at }: Ignored): JobDiagnostic => ({
  ...cause,
  severity: "warning",
  code: "initial-ignored",
  message: `${at ? "This initial block is" : "All initial blocks are"} ignored, so the netlist lacks ${at ? "its" : "their"} values: ${cause.message}`,
});

/** One note, on the first file with a reset that `runFlow` cannot repeat. */
function notesOnResets(inputs: Inputs): JobDiagnostic[] {
  const path = [...inputs.job.files.keys()].find(
    (each) => isRtlFile(each) && mayLoseResets(inputs.text(each)),
  );
  const message =
    "An asynchronous reset here lies in a macro or has an unusual form. Any bit that only the reset assigns is missing from the netlist and the counts.";
  return path ? [{ severity: "info", code: "reset-only-bits", message, path, line: null, column: null }] : [];
}

const skipOf = ({ cause, at }: Ignored): Skip =>
  skipping(
    at ? `the initial block at ${formatPosition(startOf(at))}` : "all initial blocks",
    `Yosys cannot synthesize ${formatPosition(cause)}: ${cause.message}. The netlist lacks the values that were skipped.`,
  );
