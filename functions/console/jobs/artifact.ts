import { z } from "zod";
import { uuid } from "../../../shared/base/fields.ts";
import type { InternalAction } from "../../../shared/call/action.ts";
import { defineInternalAction } from "../../../shared/edge/actions/internal.ts";
import { attachment } from "../../../shared/edge/http/body.ts";
import { readArtifact } from "../../tools/jobs.ts";
import { consoleHandler } from "../ui/app.tsx";
import { projectOf, runIn } from "../ui/project.tsx";

/** A whole artifact at once, where the tool gives it a chunk at a time. */
export const openArtifact: InternalAction<{ bytes: Uint8Array }> = {
  ...defineInternalAction({
    name: "console.artifact",
    opensWith: readArtifact.name,
    input: { jobId: uuid, name: z.string().max(200) },
    output: z.object({ bytes: z.custom<Uint8Array>((value) => value instanceof Uint8Array) }),
    run: ({ jobId, name }, { workspace: { jobs, artifacts } }) => ({
      bytes: artifacts.whole(jobs.get(jobId), name),
    }),
  }),
  // Other steps are open to viewers, who may not see jobs.
  role: readArtifact.role,
};

export const artifactPages = consoleHandler().get("/jobs/:jobId/artifacts/:name", async (c) => {
  const { jobId, name } = c.req.param();
  const { bytes } = await runIn(c, await projectOf(c), openArtifact, { jobId, name });
  return c.body(new Uint8Array(bytes), 200, attachment("application/octet-stream", name));
});
