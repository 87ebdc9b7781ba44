import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { idOfProbe } from "../../../../cli/runner/engines/yosys/assertions/statement.ts";
import { Circuit } from "../../../../cli/runner/engines/yosys/model/circuit.ts";
import { nodeOf } from "../../../../cli/runner/engines/yosys/model/graph.ts";
import { checksOf } from "../../../../cli/runner/engines/yosys/proof/checks.ts";
import { readFormal } from "../../../../cli/runner/engines/yosys/read-formal.ts";
import { iverilog, vvp } from "../../../support/icarus.ts";
import { jobOf, run } from "../yosys-jobs.ts";

export function prove(design, { depth, ...request } = {}, rtl = {}) {
  const job = jobOf(
    typeof design === "string" ? { "top.sv": design } : design,
    { operation: "prove", ...request },
    rtl,
  );
  return run({ ...job, plan: { ...job.plan, options: { depth } } });
}

/** By name, as in `failed 3`. */
export const statuses = ({ properties }) =>
  Object.fromEntries(properties.map(({ name, status, step }) => [name, `${status} ${step ?? ""}`.trim()]));

export async function modelOf(text) {
  const job = jobOf({ "top.sv": text }, { operation: "prove" });
  const { netlist, statements, errors } = await readFormal(job, new AbortController().signal);
  if (!netlist) throw new Error(JSON.stringify(errors));
  const circuit = new Circuit(netlist, { isProbe: ({ parameters }) => idOfProbe(parameters.FORMAT) >= 0 });
  return { circuit, checks: checksOf(circuit, statements) };
}

export const bitsOf = (circuit, name) => circuit.signals.find((signal) => signal.name === name).bits;

/** The run in which the inputs have these values, which are by name for each step. */
export function runWith(circuit, rows) {
  const inputs = Object.keys(rows[0]).flatMap((name) =>
    bitsOf(circuit, name).map((bit, at) => ({ name, at, node: nodeOf(circuit.graph.driverOf(bit)) })),
  );
  const steps = rows.map((row) => inputs.map(({ name, at }) => (row[name] >> at) & 1).join(""));
  return { nodes: inputs.map(({ node }) => node), steps };
}

/** Gives a whole number below a limit, the same ones for a seed. */
export function seeded(seed) {
  let state = seed;
  return (limit) => Math.floor(((state = (state * 48_271) % 2_147_483_647) / 2_147_483_647) * limit);
}

/** What some commands print, in a folder that holds a text as `all.sv`. */
export function printedFor(text, ...commands) {
  const cwd = mkdtempSync(join(tmpdir(), "bondpad-proof-"));
  try {
    writeFileSync(join(cwd, "all.sv"), text);
    const options = { cwd, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
    return commands.map(([program, ...args]) => execFileSync(program, args, options)).at(-1);
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

export const inIcarus = (text) =>
  printedFor(text, [iverilog, "-g2012", "-DFORMAL", "all.sv"], [vvp, "-n", "a.out"]);
