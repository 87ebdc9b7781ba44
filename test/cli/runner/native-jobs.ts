import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { findEngines } from "../../../cli/runner/engines/available.ts";
import type { EngineResult, Job } from "../../../cli/runner/engines/common/engine.ts";
import type { Limits } from "../../../cli/runner/sandbox/sandbox.ts";
import { jobPlan, type JobPlan } from "../../../shared/jobs/protocol/plan.ts";
import { memorySources } from "../../jobs/memory-sources.ts";
import { selectSources } from "../../support/at-once.ts";

/** A name that a shell, make or an option parser would each act on. */
export const HOSTILE_PATH = "-o $(touch made) `touch made`/+a;b 'c' \"d\" $HOME #é%.sv";

export const testbench = (body: string) => `module tb;\ninitial begin\n${body}\nend\nendmodule\n`;

export async function runNative(
  engine: string,
  texts: Record<string, string | Buffer>,
  {
    limits,
    signal,
    builds,
    ...plan
  }: Partial<JobPlan> & Pick<Job, "builds"> & { limits?: Partial<Limits>; signal?: AbortSignal } = {},
): Promise<EngineResult> {
  const { engines, missing } = await findEngines(false, limits);
  const found = engines.find(({ name }) => name === engine);
  if (!found) throw new Error(JSON.stringify(missing));
  const whole = jobPlan.parse({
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
    dumpsWaveform: Object.values(texts).some((text) => text.includes("$dumpvars")),
    timeoutSeconds: 100,
    ...plan,
  });
  const files = new Map(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]));
  return found.run({ plan: whole, files, builds }, signal ?? new AbortController().signal);
}

/** With the sources that the gateway would choose. `skipped` has the choice's entries and the engine's. */
export async function runProject(engine: string, contents, rtl = {}, request = {}) {
  const selection = selectSources(memorySources(contents, rtl), { operation: "simulate", ...request });
  const { design, files, spare } = selection;
  const sent = Object.fromEntries([...files, ...spare].map(({ path }) => [path, contents[path]]));
  const result = await runNative(engine, sent, { ...design, operation: request.operation ?? "simulate" });
  return { ...result, skipped: [...design.skipped, ...(result.skipped ?? [])] };
}

export function sampleDesign(): Record<string, string> {
  const paths = [...["pkg", "fifo", "tx", "rx", "top"].map((name) => `rtl/uart_${name}.sv`), "tb/uart_tb.sv"];
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join("cli/sample", path), "utf8")]));
}

export function artifact(result: EngineResult, name: string) {
  const found = result.artifacts.find((candidate) => candidate.name === name);
  return found && { ...found, text: Buffer.from(found.bytes).toString() };
}

/** A file outside the sandbox that anyone may read and write, so that only the sandbox protects it. */
export function hostFile(text: string): string {
  const folder = mkdtempSync(join(tmpdir(), "bondpad-host-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "private.vh");
  writeFileSync(path, text);
  chmodSync(folder, 0o777);
  chmodSync(path, 0o666);
  return path;
}
