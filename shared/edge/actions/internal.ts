import { z } from "zod";
import { projectName } from "../../base/fields.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Action, ArgumentsOf, Behaviour, InternalAction } from "../../call/action.ts";
import { Arguments } from "../../call/validation.ts";
import type { WorkspaceContext } from "./contexts.ts";

interface Definition<Input extends z.ZodRawShape, Result, Prepared>
  extends
    Behaviour<ArgumentsOf<Input>, Result, Prepared, WorkspaceContext>,
    Partial<Pick<Action, "role" | "effect" | "alsoNeeds">> {
  name: string;
  opensWith: string;
  input: Input;
  output: z.ZodType<Result>;
}

/** A workspace's part of a longer call, such as a download. It passes the NDA guard, and by default is a viewer's read. */
export function defineInternalAction<Input extends z.ZodRawShape, Result extends JsonObject, Prepared>(
  definition: Definition<Input, Result, Prepared>,
): InternalAction<Result, WorkspaceContext> {
  return {
    role: "viewer",
    effect: "read",
    ...definition,
    home: "workspace",
    doors: ["tools", "console"],
    arguments: new Arguments({ projectId: projectName.optional(), ...definition.input }),
  };
}

export const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array);
