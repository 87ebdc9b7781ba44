// A step is a workspace's part of a longer call. No caller can name one, and each passes the NDA guard.
import { z } from "zod";
import type { ActionAt, ArgumentsOf, WorkspaceContext } from "../action.ts";
import { uuid } from "../fields.ts";
import type { JsonObject } from "../json.ts";
import { Arguments } from "../validation.ts";

export interface Step<Result> extends ActionAt<"workspace"> {
  output: z.ZodType<Result>;
}

export function defineStep<Input extends z.ZodRawShape, Result extends JsonObject>(step: {
  name: string;
  opensWith: string;
  input: Input;
  output: z.ZodType<Result>;
  run(args: ArgumentsOf<Input>, context: WorkspaceContext): Result;
}): Step<Result> {
  const fields = new Arguments({ projectId: uuid.optional(), ...step.input });
  return {
    ...step,
    home: "workspace",
    role: "viewer",
    effect: "read",
    doors: ["tools", "console"],
    arguments: fields,
  };
}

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
