// The engines here answer with a hash of all that they are given, so a stale cached result shows as a wrong summary.
import { expect, test } from "vitest";
import { randomFor } from "../faults/random.ts";
import { newProject, sha256, succeeded } from "../support/gateway.ts";
import { poolRunner } from "../support/jobs.ts";
import { instantEngines, testbench } from "./helpers.ts";

test("no change of any kind of input gives a stale result", async () => {
  const machine = { version: 0 };
  const digest = ({ plan: { engineVersions: _, ...plan }, files }) => ({
    summary: sha256(
      JSON.stringify([
        machine.version,
        plan,
        [...files].map(([path, bytes]) => [path, sha256(bytes)]).sort(([a], [b]) => a.localeCompare(b)),
      ]),
    ),
  });
  const project = await newProject({
    "rtl/dut.v": '`include "defs.vh"\nmodule dut(output q); assign q = `ONE; endmodule\n',
    "rtl/defs.vh": "`define ONE 1\n",
    "tb/a_tb.v": testbench("a_tb", 'begin : b reg [7:0] m [0:1]; $readmemh("data.hex", m); end'),
    "tb/b_tb.v": testbench(
      "b_tb",
      'begin : b reg [7:0] m [0:1]; reg [255:0] f; if ($value$plusargs("f=%s", f)) $readmemh(f, m); end',
    ),
    "tb/data.hex": "00\n01\n",
    "tb/expected.txt": "PASS\n",
    "run.sh": "true\n",
    "bondpad.json": "{}",
  });
  await poolRunner(
    project.organization,
    instantEngines(digest, async () => String(machine.version)),
  );

  async function save(path, change, mode) {
    const { content = "", version = null } = await project.call("workspace.files.read", { path });
    succeeded(
      await project.call("workspace.files.apply", {
        changes: [{ op: "write", path, content: change(content), fileVersion: version, mode }],
      }),
    );
  }
  const append = (path, comment) => (n) => save(path, (text) => `${text}${comment}${n}\n`);
  const targets = {
    a_tb: { expect: "tb/expected.txt" },
    script: { operation: "command", command: "./run.sh" },
  };
  const configure = (name, fields) => (
    Object.assign(targets[name], fields),
    save("bondpad.json", () => JSON.stringify({ targets }))
  );
  async function setRtl(rtl) {
    const { settingsVersion } = succeeded(await project.call("workspace.settings.get"));
    succeeded(await project.call("workspace.settings.update", { patch: { rtl }, settingsVersion }));
  }
  const modes = ["executable", "file"];
  /** Each kind of change, and a target whose result it must change. */
  const CHANGES = {
    source: [append("rtl/dut.v", "// "), "a_tb"],
    testbench: [append("tb/a_tb.v", "// "), "a_tb"],
    include: [append("rtl/defs.vh", "// "), "lint:dut"],
    "data file": [append("tb/data.hex", "0"), "a_tb"],
    "expected output": [append("tb/expected.txt", ""), "a_tb"],
    "added data file": [(n) => project.add({ [`tb/more${n}.hex`]: "00\n" }), "b_tb"],
    "added file": [(n) => project.add({ [`notes/${n}.md`]: "" }), "script"],
    "file mode": [() => save("run.sh", (text) => text, modes.shift()), "script"],
    "project's define": [(n) => setRtl({ defines: { N: n } }), "lint:dut"],
    "project's pattern": [(n) => setRtl({ failPattern: `bad ${n}` }), "b_tb"],
    "target's plusargs": [(n) => configure("a_tb", { plusargs: [`seed=${n}`] }), "a_tb"],
    "target's command": [(n) => configure("script", { command: `./run.sh ${n}` }), "script"],
    "target's results": [(n) => configure("script", { results: `out${n}.xml` }), "script"],
    "time limit": [
      async (n) =>
        succeeded(await project.organization.admin("policy/update", { jobTimeoutSeconds: 200 + n })),
      "a_tb",
    ],
    "engine or tools": [() => machine.version++, "script"],
  };
  const run = async (args) => succeeded(await project.call("tests.run", args)).results;
  const summaries = (results) => Object.fromEntries(results.map(({ target, summary }) => [target, summary]));

  await configure("a_tb", {});
  let [before, hits] = [summaries(await run()), 0];
  expect(Object.keys(before).sort()).toEqual(["a_tb", "b_tb", "lint:dut", "script"]);
  const random = randomFor("cache", 17);
  const order = [...Object.keys(CHANGES), ...Object.keys(CHANGES)]
    .map((kind) => [random.below(1e9), kind])
    .sort(([a], [b]) => a - b);
  for (const [n, [, kind]] of order.entries()) {
    const [change, target] = CHANGES[kind];
    await change(n + 1);
    const results = await run();
    const fresh = summaries(await run({ rerun: true }));
    expect({ kind, ...summaries(results) }).toEqual({ kind, ...fresh });
    expect([kind, fresh[target]]).not.toEqual([kind, before[target]]);
    hits += results.filter(({ cached }) => cached).length;
    before = fresh;
  }
  expect(hits).toBeGreaterThan(30);
});
