// The viewer's script calls its tools here, as the signed-in person.
import { Hono } from "hono";
import { z } from "zod";
import { CallError, errorStatuses, invalidArgument, toFailure } from "../../../shared/base/errors.ts";
import { type EdgeEnv, requestIdOf } from "../../../shared/edge/http/edge.ts";
import type { Callable } from "../../internal/calls.ts";
import * as jobs from "../../tools/jobs.ts";
import * as waves from "../../tools/waves.ts";
import { projectOf, runIn } from "../ui/project.tsx";
import { readForm } from "../ui/session.ts";

const NAMES = ["waves.sample", "waves.find", "waves.compare", "waves.trace", "jobs.result"];
const TOOLS: Callable<unknown>[] = [...waves.portable, jobs.result].filter(({ name }) =>
  NAMES.includes(name),
);

function readArguments(text: string | null) {
  try {
    return z.record(z.string(), z.json()).parse(JSON.parse(text ?? ""));
  } catch {
    throw invalidArgument("arguments", "arguments must be a JSON object.");
  }
}

export const viewerTools = new Hono<EdgeEnv>()
  .onError((error, c) => {
    const { code, message } = toFailure(error, requestIdOf(c));
    const status = errorStatuses[code];
    return c.json(
      { error: status === 401 ? "You are signed out. Reload the page to sign in." : message },
      status,
    );
  })
  .post("/waves/tools", async (c) => {
    const project = await projectOf(c);
    const form = await readForm(c);
    const tool = TOOLS.find(({ name }) => name === form.get("name"));
    if (!tool) throw new CallError("NOT_FOUND", `The viewer may call only ${NAMES.join(", ")}.`);
    return c.json({ result: await runIn(c, project, tool, readArguments(form.get("arguments"))) });
  });
