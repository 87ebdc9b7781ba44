import type { z } from "zod";
import type { Action, ActionAt, ArgumentsOf, Behaviour, Effect, Home, Role } from "./action.ts";
import { uuid } from "./fields.ts";
import type { JsonObject } from "./json.ts";
import { Arguments } from "./validation.ts";

interface Described {
  /** The route after `/admin/`, such as `users/create`. */
  path: string;
  description: string;
}

interface OperationDefinition<H extends Home, Input extends z.ZodRawShape, Prepared>
  extends Described, Behaviour<H, ArgumentsOf<Input>, JsonObject, Prepared> {
  home: H;
  role: Role;
  effect: Effect;
  input: Input;
}

export type AdminOperation = Action & Described;

/** An admin operation takes the tools' call path, without their availability gates or the NDA guard. */
export function defineOperation<H extends Home, Input extends z.ZodRawShape, Prepared>(
  definition: OperationDefinition<H, Input, Prepared>,
): ActionAt<H> & Described {
  return {
    ...definition,
    name: `admin.${definition.path.replaceAll("/", ".")}`,
    opensWith: null,
    arguments: new Arguments({
      ...(definition.home !== "organization" && { projectId: uuid }),
      ...definition.input,
    }),
  };
}
