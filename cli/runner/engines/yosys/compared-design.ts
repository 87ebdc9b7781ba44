// One side of a comparison as a netlist. Nothing is optimized, since that would choose a value for each `x`.
import { clip, decode } from "../../../../shared/base/text.ts";
import type { JobDiagnostic } from "../../../../shared/jobs/protocol/plan.ts";
import { isRtlFile } from "../../../../shared/sources/source-text.ts";
import type { Job } from "../common/engine.ts";
import { isMarked, waitersInTexts, withWaitsMarked } from "./assertions/waits.ts";
import type { Lowered } from "./compare/circuit.ts";
import { elaborate } from "./elaborate.ts";
import { DESIGN, DIAGNOSTICS_FILE, formatPosition, Inputs, READ } from "./inputs.ts";
import { obstacleIn } from "./lower.ts";
import { readNetlist } from "./model/netlist.ts";
import { mayLoseResets, undrivenIn, withResetsRepeated } from "./resets.ts";
import { asSynthesisReads, withOpenCells } from "./rewrites.ts";
import { errorsIn, printedBy, slangDiagnostics, yosysError } from "./slang-diagnostics.ts";
import { dataFiles } from "./synthesize.ts";
import { runInThread } from "./threads.ts";

const SCRIPT = [
  // A module with no body stands for a cell that is defined elsewhere, so its inputs matter.
  `${READ} --no-proc --ignore-timing --ignore-assertions --empty-blackboxes ${DESIGN}`,
  "proc_clean; proc_rmdead; proc_prune; proc_init; tee -q proc_mux; proc_clean; flatten",
  // `json` prints in one piece what `write_json` prints line by line, which takes longer than all the rest.
  "setattr -unset src -unset hdlname; json",
].join("; ");

export interface ComparedDesign extends Lowered {
  /** Whether the front end read a `z` as an `x`. */
  losesZ: boolean;
  /** The text of its sources and includes. */
  texts: string[];
}

/** Why a design cannot be compared. */
export interface Unlowered {
  reason: string;
  errors: JobDiagnostic[];
}

export async function lowerToCompare(job: Job, signal: AbortSignal): Promise<ComparedDesign | Unlowered> {
  const inputs = new Inputs(job);
  const first = await attempt(inputs, signal);
  if (!("reason" in first)) return first;
  // The failure may be that of a keyword used as a name, which this finds out.
  const { ran, found, lacksCells } = await elaborate(inputs, [], signal);
  if (lacksCells) return { reason: "a black box's stub does not fit its use", errors: [] };
  const errors = errorsIn(found);
  if (ran.ending === "failed" && errors[0]) return { reason: reasonOf(errors[0]), errors };
  return attempt(inputs, signal);
}

async function attempt(inputs: Inputs, signal: AbortSignal): Promise<ComparedDesign | Unlowered> {
  const { job } = inputs;
  const paths = [...job.files.keys()].filter((path) => isRtlFile(path) || job.plan.sources.includes(path));
  const texts = paths.map((path) => inputs.text(path));
  const waiters = waitersInTexts(texts);
  const sources = inputs.files((text, isPlain) =>
    withResetsRepeated(withWaitsMarked(withOpenCells(asSynthesisReads(text, isPlain)), waiters)),
  );
  const files = new Map([...dataFiles(job), ...sources]);
  const ran = await runInThread({ script: SCRIPT, files, outputs: [DIAGNOSTICS_FILE] }, signal);
  if (ran.ending === "crashed")
    return { reason: "the engine broke down, most likely for lack of memory", errors: [] };
  const found = slangDiagnostics(printedBy(ran), inputs);
  // The front end only warns of some statements that it drops.
  const errors = found.filter(
    ({ severity, message }) => severity === "error" || /unsupported|ignored/i.test(message),
  );
  const obstacle = errors[0] ?? obstacleIn(ran, inputs);
  if (obstacle) return { reason: reasonOf(obstacle), errors };
  if (ran.ending === "failed") return { reason: clip(yosysError(ran), 300), errors };

  const printed = decode(ran.stdout);
  const json = /\{\n {2}"creator".*\n\}\n/s.exec(printed.slice(printed.lastIndexOf('{\n  "creator"')))?.[0];
  if (!json) return { reason: "its netlist has more than 8 MiB. Name a smaller top", errors };
  // The reader would drop this name, and with it perhaps an output.
  if (json.includes('"__proto__"')) return { reason: "something is named __proto__. Rename it", errors };
  const netlist = readNetlist(Buffer.from(json));
  if (!netlist || "blackbox" in netlist.attributes) return { reason: "its top is a black box", errors };
  if (isMarked(netlist.netnames))
    return {
      reason: "a block waits on its way for a delay or an event, which is not modelled",
      errors,
    };
  const undriven = texts.some(mayLoseResets) ? undrivenIn(netlist) : undefined;
  if (undriven !== undefined)
    return {
      reason: `nothing drives a bit of ${clip(undriven, 100)}. If only an asynchronous reset assigns it, assign it at the clock's edge too`,
      errors,
    };
  return {
    netlist,
    losesZ: found.some(({ message }) => message.startsWith("high-impedance")),
    texts,
    declarationOf: (name) => declarationsOf(name, [job.plan.stubs, ...texts]),
  };
}

const reasonOf = (error: Omit<JobDiagnostic, "severity" | "code">) =>
  `${error.path === null ? "" : `${formatPosition(error)}: `}${clip(error.message, 300)}`;

function declarationsOf(name: string, texts: string[]): string {
  const declaration = new RegExp(
    String.raw`\bmodule\s+\\?${name.replaceAll(/\W/g, "\\$&")}(?![\w$]).*?\bendmodule\b`,
    "gs",
  );
  return texts
    .flatMap((text) => text.match(declaration) ?? [])
    .join()
    .replaceAll(/\s+/g, " ");
}
