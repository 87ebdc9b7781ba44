import { expect } from "vitest";
import { KIND_NAMES } from "../../shared/jobs/kinds/index.ts";
import { succeeded } from "../support/gateway.ts";

export const ENGINES = ["slang", "icarus", "shell"];
export const DONE = { completed: true, passed: true, summary: "Done.", diagnostics: [], artifacts: [] };

export const testbench = (name, body = '$display("PASS");') =>
  `module ${name}; wire q; dut d(.q(q)); initial begin ${body} $finish; end endmodule\n`;

/** A design, and a testbench of each name. */
export const designWith = (...names) => ({
  "rtl/dut.v": "module dut(output q); assign q = 1; endmodule\n",
  ...Object.fromEntries(names.map((name) => [`tb/${name}.v`, testbench(name)])),
});

/** Engines that end each job at once, as `decide` says. `jobs` holds every job that they got. */
export function instantEngines(decide = (_job, _signal) => ({}), version = async () => "1") {
  const jobs = [];
  async function run(job, signal) {
    jobs.push(job);
    return { ...DONE, ...(await Promise.resolve(decide(job, signal))) };
  }
  return Object.assign(
    ENGINES.map((name) => ({ name, kinds: KIND_NAMES, version, run })),
    { jobs },
  );
}

export const outcomesOf = ({ results }) =>
  Object.fromEntries(results.map(({ target, outcome }) => [target, outcome]));

/** Checks that every job is in the ledger once, settled at its own cost, and gives the credits used. */
export async function expectBalanced({ organization, sql }) {
  const jobs = await sql(
    "SELECT id, iif(charged, 'charged', 'refunded') AS state, credits FROM jobs WHERE settled ORDER BY id",
  );
  expect(await organization.sql("SELECT job_id AS id, state, credits FROM ledger ORDER BY job_id")).toEqual(
    jobs,
  );
  const used = jobs.reduce((sum, { state, credits }) => sum + (state === "charged" ? credits : 0), 0);
  expect(succeeded(await organization.admin("credits/get"))).toMatchObject({ used, reserved: 0 });
  return used;
}
