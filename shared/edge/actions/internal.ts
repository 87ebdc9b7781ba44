// A step is a workspace's part of a longer call. No caller can name one, and each passes the NDA guard.
import { z } from "zod";
import { uuid } from "../../base/fields.ts";
import type { JsonObject } from "../../base/json.ts";
import type { ActionAt, ArgumentsOf, Behaviour } from "../../call/action.ts";
import { Arguments } from "../../call/validation.ts";

export interface Step<Result> extends ActionAt<"workspace"> {
  output: z.ZodType<Result>;
}

interface StepDefinition<Input extends z.ZodRawShape, Result, Prepared>
  extends
    Behaviour<"workspace", ArgumentsOf<Input>, Result, Prepared>,
    Partial<Pick<Step<Result>, "role" | "effect" | "alsoNeeds">> {
  name: string;
  opensWith: string;
  input: Input;
  output: z.ZodType<Result>;
}

/** By default, a viewer's read. */
export function defineStep<Input extends z.ZodRawShape, Result extends JsonObject, Prepared>(
  step: StepDefinition<Input, Result, Prepared>,
): Step<Result> {
  const fields = new Arguments({ projectId: uuid.optional(), ...step.input });
  return {
    role: "viewer",
    effect: "read",
    ...step,
    home: "workspace",
    doors: ["tools", "console"],
    arguments: fields,
  };
}

export const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array);

/** The guard's record at a call's first step, which each later one compares. */
export const since = z.object({ generation: z.int(), changes: z.int() });
export type Since = z.output<typeof since>;

export const stillAllowed = defineStep({
  name: "guard.recheck",
  opensWith: "workspace.files.read",
  input: { since },
  output: z.object({}),
  run(args, { workspace }) {
    workspace.guard.checkUnchanged(args.since);
    return {};
  },
});
