import { callSeries } from "../../../shared/call/invoke.ts";
import { attachment } from "../../../shared/edge/http/body.ts";
import { artifactBody } from "../../internal/artifacts.ts";
import { consoleHandler } from "../ui/app.tsx";
import { projectOf } from "../ui/project.tsx";
import { consoleCaller } from "../ui/session.ts";

export const artifactPages = consoleHandler().get("/jobs/:jobId/artifacts/:name", async (c) => {
  const { jobId, name } = c.req.param();
  const { projectId } = await projectOf(c);
  const { body } = await artifactBody(callSeries(consoleCaller(c), { projectId, jobId, name }));
  return c.body(body, 200, attachment("application/octet-stream", name));
});
