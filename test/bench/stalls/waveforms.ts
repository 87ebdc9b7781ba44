import { startRunner } from "../../../cli/runner/runner.ts";
import { MAX_ARTIFACT_BYTES } from "../../../shared/jobs/protocol/plan.ts";
import { runJob } from "../../support/job-calls.ts";
import { filled, refused, times, toolsOf } from "../support/heavy.ts";

const dump = (variables, changes) =>
  `$scope module tb $end\n${variables}$enddefinitions $end\n#0\n${changes}`;
const ROOM = MAX_ARTIFACT_BYTES - 200;

export default async function waveforms({ gateway, during }) {
  let vcd;
  const verdict = { completed: true, passed: true, summary: "Done.", diagnostics: [] };
  const run = async () => ({
    ...verdict,
    artifacts: [{ name: "wave.vcd", bytes: Buffer.from(vcd), truncated: false }],
  });
  const { token } = await gateway.admin("runners/create", { name: "bench", pool: true });
  const runner = startRunner(
    { url: gateway.origin, token },
    [{ name: "icarus", kinds: ["simulate"], run }],
    () => {},
  );
  await runner.online;
  const { call } = toolsOf(gateway, await gateway.newProject([["tb.v", "module tb; endmodule\n"]]));
  const simulate = () => runJob(call, { operation: "simulate", top: "tb" });

  vcd = dump(
    "$var wire 1 ! clk $end\n$var wire 1 ? idle $end\n",
    filled(ROOM, (at) => `#${at + 1}\n0!\n1!\n0!\n`),
  );
  const long = await during("a job that leaves an 8 MiB waveform", simulate);
  await during("jobs.waveform, late in 8 MiB", () =>
    call("jobs.waveform", { jobId: long.jobId, signals: ["clk", "idle"], from: 400_000 }),
  );
  await during("waves.find, a long condition over 8 MiB", () =>
    call("waves.find", { jobId: long.jobId, when: times(100, () => "(clk ^ idle)").join("||") }),
  );
  vcd = dump(
    filled(ROOM, (at) => `$var wire 1 ${at} s${at} $end\n`),
    "",
  );
  const { jobId } = await simulate();
  const signals = times(50, (at) => `absent_${at}`);
  await during("jobs.waveform, 50 wrong names among 250,000", () =>
    refused(call("jobs.waveform", { jobId, signals }), "NOT_FOUND"),
  );
  await during("waves.sample, 50 globs over 250,000 signals", () =>
    call("waves.sample", { jobId, signals: times(50, (at) => `*${at}*`), at: 0 }),
  );
  await runner.stop();
}
