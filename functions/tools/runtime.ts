import { uuid } from "../../shared/base/fields.ts";
import type { WorkspaceContext } from "../../shared/edge/actions/contexts.ts";
import { defineTool } from "../../shared/edge/actions/tool.ts";
import { defineGroup } from "../../shared/edge/http/group.ts";
import { type RuntimeCommand, runtimeFields } from "../../shared/runtime/record.ts";
import { leftBehindFields } from "../../shared/runtime/unsaved.ts";
import { reads } from "../internal/access.ts";

function status(_: unknown, { workspace: { runtimeRecord, unsaved }, env }: WorkspaceContext) {
  const { state, lease } = runtimeRecord.get();
  const hasEnded = state === "stopped" || state === "failed";
  return { ...runtimeRecord.status(env), ...(hasEnded && unsaved.leftInFolder(lease !== undefined)) };
}

/** No caller sees an idle stop, so the next start or resume that makes a fresh folder reports what was discarded. */
function afterChange(_: unknown, context: WorkspaceContext, isFresh: boolean) {
  return { ...status(_, context), ...(isFresh && context.workspace.unsaved.discarded()) };
}

const output = { ...runtimeFields, ...leftBehindFields };

const changes = (kind: RuntimeCommand) =>
  ({
    scope: "execute",
    role: "runtime",
    home: "workspace",
    takesOperationId: false,
    needsNoReview: true,
    input: { operationId: uuid },
    output,
    prepare: (_: unknown, { workspace, principal, call }: WorkspaceContext) =>
      workspace.runtime.change(kind, String(call.operationId), principal, call.origin),
    run: afterChange,
  }) as const;

export const getRuntime = defineTool({
  name: "runtime.status",
  title: "Get the runtime's state",
  description:
    "Show the state of the runtime that terminals need, and when it stops if it stays idle. Looking wakes nothing.",
  ...reads,
  input: {},
  output,
  run: status,
});

export const startRuntime = defineTool({
  name: "runtime.start",
  title: "Start the runtime",
  description:
    "Put the saved files in a fresh sandboxed folder on a runner, for terminals. One that is running stays as it is. operationId is a new UUID of yours.",
  effect: "additive",
  profiles: ["execute"],
  ...changes("start"),
});

export const stopRuntime = defineTool({
  name: "runtime.stop",
  title: "Stop the runtime",
  description:
    "Save changed files and close everyone's terminals. Build output is kept. unsaved and ignored list what is not saved. The project then takes no jobs until a start or a resume. operationId is a new UUID of yours.",
  effect: "destructive",
  profiles: ["execute"],
  ...changes("stop"),
});

export const resumeRuntime = defineTool({
  name: "runtime.resume",
  title: "Resume the runtime",
  description:
    "Continue a stopped runtime with its build output. operationId is the one that its status shows.",
  effect: "additive",
  profiles: ["execute"],
  ...changes("resume"),
});

export default defineGroup("runtime", [getRuntime, startRuntime, stopRuntime, resumeRuntime]);
