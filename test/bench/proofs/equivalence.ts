// A proof of a rewrite, through a gateway and a runner, against Yosys's own equivalence passes run by hand.
import assert from "node:assert/strict";
import { runInThread } from "../../../cli/runner/engines/yosys/threads.ts";
import { startRunner } from "../../../cli/runner/runner.ts";
import { runJob } from "../../support/job-calls.ts";
import { yosysEngines } from "../../support/yosys-engines.ts";
import { startGateway } from "../support/gateway.ts";
import { compare, milliseconds } from "../support/measure.ts";
import { generatedTestbenches } from "../support/testbenches.ts";

const read = (name) =>
  `read_slang -j 1 --top mixer0 ${name}.v; prep -flatten; rename mixer0 ${name}; design -stash ${name}`;
const BY_HAND = `${read("gold")}; ${read("gate")}; design -copy-from gold gold; design -copy-from gate gate;
  equiv_make gold gate both; hierarchy -top both; tee -q equiv_simple; tee -q equiv_induct; equiv_status -assert`;

export default async function equivalence({ scratch }) {
  await using gateway = await startGateway(scratch);
  const [path, gold] = generatedTestbenches().find(([name]) => name === "rtl/mixer0.v");
  const gate = gold.replace("x ^ (x >> 3)", "(x & ~(x >> 3) | ~x & (x >> 3))");
  assert.notEqual(gate, gold);
  const place = await gateway.newProject([[path, gold]]);
  const call = (tool, args) => gateway.call(tool, { ...place, ...args });
  await call("git.stage", { paths: ["."] });
  await call("git.commit", { message: "Start", expectedHead: null });
  const { files } = await call("workspace.files.list", {});
  await call("workspace.files.apply", {
    changes: [{ op: "write", path, fileVersion: files[0].version, content: gate }],
  });
  const { token } = await gateway.admin("runners/create", { name: "bench", pool: true });
  const runner = startRunner({ url: gateway.origin, token }, yosysEngines, () => {});
  await runner.online;

  const measured = () =>
    milliseconds(async () =>
      assert.ok((await runJob(call, { operation: "equivalence", top: "mixer0" })).passed),
    );
  const against = () =>
    milliseconds(async () => {
      const request = {
        script: BY_HAND.replaceAll("\n", ""),
        files: new Map(Object.entries({ "gold.v": gold, "gate.v": gate })),
        outputs: [],
      };
      const { ending, log } = await runInThread(request, new AbortController().signal);
      assert.equal(ending, "finished", log);
    });
  try {
    const figures = await compare({ measured, against }, { warmUps: 1, rounds: 5 });
    return [{ name: "equivalence : Yosys's equiv passes", unit: "ms", atMost: 1.3, ...figures }];
  } finally {
    await runner.stop();
  }
}
