// How the console, Slack and the Organization's actions call on other parts of Bondpad.
import type { z } from "zod";
import { unwrap } from "../../shared/base/errors.ts";
import type { JsonObject } from "../../shared/base/json.ts";
import type { Action } from "../../shared/call/action.ts";
import { workspaceOf } from "../../shared/call/env.ts";
import { type Caller, invoke } from "../../shared/call/invoke.ts";
import { ask } from "../../shared/call/procedure.ts";
import type { OrganizationContext } from "../../shared/edge/actions/contexts.ts";
import { workspaceState } from "../../shared/objects/workspace/procedures.ts";

export type Callable<Result> = Action & { output: z.ZodType<Result> };

/** Runs an action through the call path, and returns its typed result or throws its refusal. */
export async function callAction<Result>(
  caller: Caller,
  action: Callable<Result>,
  args: JsonObject,
  idempotencyKey?: string,
) {
  return action.output.parse(unwrap(await invoke(caller, action, args, { idempotencyKey })));
}

/** The arguments that name a project to an action: its ID, and its generation if the action takes one. */
export function projectArguments(action: Action, project: { projectId: string; generation: number }) {
  const { projectId, generation } = project;
  return { projectId, ...("generation" in action.arguments.schema.shape && { generation }) };
}

/** A project's generation, NDA protection and storage use, which only its Workspace knows. */
export const stateOfProject = async ({ env, principal, call }: OrganizationContext, projectId: string) =>
  ask(workspaceOf(env, principal.organizationId, projectId), workspaceState, undefined, call.requestId);
