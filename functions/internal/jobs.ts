// What the console's pages of jobs need beyond the tools.
import { z } from "zod";
import { uuid } from "../../shared/base/fields.ts";
import { defineInternalAction } from "../../shared/edge/actions/internal.ts";

export const jobOwnership = defineInternalAction({
  name: "jobs.ownership",
  opensWith: "jobs.status",
  role: "runtime",
  input: { jobId: uuid },
  output: z.object({ isOwn: z.boolean(), testRunId: z.string().optional() }),
  run: ({ jobId }, { workspace, principal }) => ({
    isOwn: workspace.jobs.get(jobId).userId === principal.userId,
    testRunId: workspace.testRuns.thatStarted(jobId),
  }),
});
