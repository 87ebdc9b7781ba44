// What the console must know of a job to offer its waveform, or a run that records one.
import { z } from "zod";
import { uuid } from "../../../shared/base/fields.ts";
import { defineInternalAction } from "../../../shared/edge/actions/internal.ts";
import { isLive, type Job } from "../../../shared/jobs/jobs.ts";
import { statusFields, statusOf } from "../../../shared/jobs/status.ts";
import * as jobs from "../../tools/jobs.ts";

const MAX_OTHER_RUNS = 50;
const ALL_JOBS = 1000;

export const isWaveform = ({ name }: { name: string }) => name.endsWith(".vcd");

const forJobReaders = { opensWith: jobs.result.name, role: jobs.result.role };

/** The newest other jobs of the same top that have a waveform. */
export const listOtherRuns = defineInternalAction({
  name: "console.otherRuns",
  ...forJobReaders,
  input: { jobId: uuid },
  output: z.object({ runs: z.array(z.object(statusFields)) }),
  run({ jobId }, { workspace }) {
    const { top } = workspace.jobs.get(jobId);
    const fits = (job: Job) =>
      job.jobId !== jobId &&
      job.top === top &&
      !isLive(job) &&
      workspace.artifacts.list(job).some(isWaveform);
    const all = workspace.jobs.list(undefined, undefined, ALL_JOBS);
    return { runs: all.values().filter(fits).take(MAX_OTHER_RUNS).map(statusOf).toArray() };
  },
});

/** The target that a test run started this job for, or null. */
export const findTarget = defineInternalAction({
  name: "console.jobTarget",
  ...forJobReaders,
  input: { jobId: uuid },
  output: z.object({ target: z.string().nullable() }),
  run: ({ jobId }, { workspace }) => ({ target: workspace.testRuns.targetOf(jobId) ?? null }),
});
