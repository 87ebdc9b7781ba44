// Runs the job `equivalence` on two sets of files, in this process.
import { lowerToCompare } from "../../../cli/runner/engines/yosys/compared-design.ts";
import { jobOf, run } from "../../cli/runner/yosys-jobs.ts";

const jobFor = (files, { top = "top", parameters, rtl }) =>
  jobOf(files, { operation: "equivalence", top, parameters }, rtl);

export async function portsOf(files, design) {
  const lowered = await lowerToCompare(jobFor(files, design), new AbortController().signal);
  if (lowered.reason) throw new Error(lowered.reason);
  return lowered.netlist.ports;
}

export async function compare(before, after, design = {}) {
  const [against, { plan, files }] = [jobFor(before, design), jobFor(after, design)];
  const result = await run({
    plan: { ...plan, timeoutSeconds: 160, against: { name: "HEAD", design: against.plan } },
    files,
    against,
  });
  const [waveform] = result.artifacts;
  waveform?.indexed.close();
  return { ...result, vcd: waveform && Buffer.from(waveform.bytes).toString() };
}
