import { z } from "zod";
import { projectName } from "../../base/fields.ts";
import type { Action, ArgumentsOf, Behaviour, Effect, Home, Role } from "../../call/action.ts";
import type { Door } from "../../call/doors.ts";
import { Arguments } from "../../call/validation.ts";
import type { Contexts } from "./contexts.ts";

interface Described {
  /** The route after `/admin/`, such as `users/create`. */
  path: string;
  description: string;
}

interface Definition<H extends Home, Input extends z.ZodRawShape, Output extends z.ZodRawShape, Prepared>
  extends Described, Behaviour<ArgumentsOf<Input>, ArgumentsOf<Output>, Prepared, Contexts[H]> {
  home: H;
  role: Role;
  effect: Effect;
  /** By default an admin token and the console. */
  doors?: Door[];
  input: Input;
  output: Output;
}

export type AdminAction = Action & Described;

/** An admin action takes the tools' call path, without their availability gates or the NDA guard. */
export function defineAdminAction<
  H extends Home,
  Input extends z.ZodRawShape,
  Output extends z.ZodRawShape,
  Prepared,
>(
  definition: Definition<H, Input, Output, Prepared>,
): Action<Contexts[H]> & Described & { output: z.ZodObject<Output> } {
  return {
    ...definition,
    name: `admin.${definition.path.replaceAll("/", ".")}`,
    doors: definition.doors ?? ["admin", "console"],
    opensWith: null,
    arguments: new Arguments({
      ...(definition.home !== "organization" && { projectId: projectName }),
      ...definition.input,
    }),
    output: z.object(definition.output),
  };
}
