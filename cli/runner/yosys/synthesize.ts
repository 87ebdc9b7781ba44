import { z } from "zod";
import { MAX_ARTIFACT_BYTES } from "../../../shared/jobs/plan.ts";
import { clip } from "../../../shared/text.ts";
import type { EngineResult, Job } from "../engine.ts";
import {
  checkFindings,
  LATCHES,
  latchFindings,
  LIST_LATCHES,
  merged,
  RUN_CHECK,
  textOf,
} from "./findings.ts";
import { DESIGN, DIAGNOSTICS, Inputs, READ } from "./inputs.ts";
import { Signals } from "./signals.ts";
import { printedBy, slangDiagnostics } from "./slang-diagnostics.ts";
import { runInThread } from "./threads.ts";
import { counted, describe, triage } from "./triage.ts";
import { crashed, rejected } from "./verdicts.ts";

const NETLIST = "netlist.v";
const MAX_MAPPED_WORDS = 64;
const STATISTICS = "statistics.json";

const script = (options: string) =>
  [
    `${READ} --ignore-timing --ignore-assertions ${options} ${DESIGN}`,
    RUN_CHECK,
    LIST_LATCHES,
    // The steps of `synth`, except that a RAM stays one cell: as flip-flops it would take minutes.
    "synth -auto-top -run :fine; opt -fast -full",
    `memory_map r:SIZE<=${MAX_MAPPED_WORDS}`,
    "opt -full; techmap; opt -fast; abc; opt -fast",
    `tee -q -o ${STATISTICS} stat -json`,
    "write_verilog -noattr",
  ].join("; ");

const statistics = z.object({ design: z.object({ num_cells_by_type: z.record(z.string(), z.int()) }) });

export async function synthesize(job: Job, signal: AbortSignal): Promise<EngineResult> {
  const inputs = new Inputs(job);
  const outputs = [DIAGNOSTICS, LATCHES, STATISTICS];
  const run = (options: string) =>
    runInThread({ script: script(options), files: inputs.files, outputs }, signal);
  let ran = await run("");
  const first = slangDiagnostics(printedBy(ran), inputs);
  // Initial values shape the netlist, so initial blocks are dropped only when they stand in the way.
  const dropsInitial = ran.ending === "failed";
  if (dropsInitial) ran = await run("--ignore-initial");
  if (ran.ending === "crashed") return crashed();
  const found = dropsInitial ? slangDiagnostics(printedBy(ran), inputs) : first;
  if (ran.ending === "failed") return rejected(job.plan.top, found, ran);

  const obstacle = first.find(({ severity }) => severity === "error");
  if (obstacle) {
    const message = `Initial blocks are ignored, so the netlist lacks their values: ${obstacle.message}`;
    found.push({ ...obstacle, severity: "warning", code: "initial-ignored", message });
  }
  const cells = Object.entries(
    statistics.parse(JSON.parse(textOf(ran, STATISTICS))).design.num_cells_by_type,
  );
  const count = (type: RegExp) => cells.reduce((sum, [name, each]) => sum + (type.test(name) ? each : 0), 0);
  const counts = {
    cells: count(/^(?!\$scopeinfo)/),
    flipFlops: count(/^\$_(?:S|AL)?D?FF/),
    latches: count(/^\$_(?:DLATCH|SR_)/),
  };
  const latches = counts.latches === 0 ? [] : latchFindings(ran, inputs);
  const diagnostics = triage([
    ...found,
    ...merged([...checkFindings(ran, inputs), ...latches], new Signals(job)),
  ]);
  const latchSignals = [...new Set(latches.map(({ signal: name }) => clip(name, 199)))].slice(0, 20);
  const netlist = ran.stdout;
  const memories = count(/^\$mem/);
  const kept = memories === 0 ? "" : `, and kept ${counted(memories, "memory array")} whole`;
  const size = `${counted(counts.cells, "cell")}, with ${counted(counts.flipFlops, "flip-flop")} and ${counted(counts.latches, "latch")}`;
  return {
    completed: true,
    passed: true,
    summary: `Synthesis gave ${size}${kept}. ${describe(job.plan.top, diagnostics)}`,
    diagnostics,
    statistics: { ...counts, latchSignals },
    artifacts: [
      {
        name: NETLIST,
        bytes: netlist.slice(0, MAX_ARTIFACT_BYTES),
        truncated: netlist.length > MAX_ARTIFACT_BYTES,
      },
    ],
  };
}
