import { z } from "zod";
import { uuid } from "../../../shared/base/fields.ts";
import { bytes, defineInternalAction } from "../../../shared/edge/actions/internal.ts";
import { attachment } from "../../../shared/edge/http/body.ts";
import { readArtifact } from "../../tools/jobs.ts";
import { consoleHandler } from "../ui/app.tsx";
import { projectOf, runIn } from "../ui/project.tsx";

/** A whole artifact at once, where the tool gives it a chunk at a time. */
export const openArtifact = defineInternalAction({
  name: "console.artifact",
  opensWith: readArtifact.name,
  // By default an internal action is open to viewers, who may not see jobs.
  role: readArtifact.role,
  input: { jobId: uuid, name: z.string().max(200) },
  output: z.object({ bytes }),
  run: ({ jobId, name }, { workspace: { jobs, artifacts } }) => ({
    bytes: artifacts.whole(jobs.get(jobId), name),
  }),
});

export const artifactPages = consoleHandler().get("/jobs/:jobId/artifacts/:name", async (c) => {
  const { jobId, name } = c.req.param();
  const artifact = await runIn(c, await projectOf(c), openArtifact, { jobId, name });
  return c.body(new Uint8Array(artifact.bytes), 200, attachment("application/octet-stream", name));
});
