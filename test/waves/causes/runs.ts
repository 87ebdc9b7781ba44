import { createHash } from "node:crypto";
import { z } from "zod";
import { complete } from "../../../shared/base/pacer.ts";
import { jobPlan } from "../../../shared/jobs/protocol/plan.ts";
import { recordedBy } from "../../../shared/jobs/recorded.ts";
import { compareFields, compareInput, compareRuns } from "../../../shared/waves/causes/compare.ts";
import { traceFields, traceInput, traceSignal } from "../../../shared/waves/causes/trace.ts";
import { artifact, runNative } from "../../cli/runner/native-jobs.ts";
import { open } from "../queries.ts";

/** A job of the module `tb`. Without `texts`, its sources are gone. */
export function recorded(vcd, texts?, engine = "icarus") {
  const version = (text) => createHash("sha256").update(text).digest("hex");
  const kept = texts && {
    design: jobPlan.parse({
      operation: "simulate",
      engine,
      top: "tb",
      sources: Object.keys(texts).filter((path) => /\.s?v$/.test(path)),
      includeDirs: [],
      defines: {},
      parameters: {},
      plusargs: [],
      stubs: "",
      modules: [],
      dumpsWaveform: true,
      timeoutSeconds: 100,
    }),
    files: new Map(Object.entries(texts).map(([path, text]) => [path, { path, version: version(text) }])),
    bytes: ({ path }) => Buffer.from(texts[path]),
  };
  return recordedBy(engine, open(vcd), kept);
}

export async function simulated(texts) {
  const result = await runNative("icarus", texts);
  const vcd = artifact(result, "waveform.vcd")?.text;
  if (!vcd) throw new Error(JSON.stringify(result.diagnostics));
  return { ...recorded(vcd, texts), vcd };
}

export const compare = (job, against, request = {}) =>
  z
    .strictObject(compareFields)
    .parse(complete(compareRuns(job, against, z.object(compareInput).parse(request))));

export const trace = (job, signal, at, depth?) =>
  z
    .strictObject(traceFields)
    .parse(complete(traceSignal(job, z.object(traceInput).parse({ signal, at, depth }))));

export const lineOf = (text, part) => text.slice(0, text.indexOf(part)).split("\n").length;
