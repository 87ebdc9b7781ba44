import { z } from "zod";
import { positive, projectName, uuid } from "../../base/fields.ts";
import {
  type Action,
  type ArgumentsOf,
  type Behaviour,
  changesState,
  type Home,
  takesProjectId,
} from "../../call/action.ts";
import type { Profile } from "../../call/profiles.ts";
import type { DescribedTool, ToolFacts } from "../../call/tool.ts";
import { Arguments } from "../../call/validation.ts";
import type { Contexts } from "./contexts.ts";
import type { PortableContext } from "./portable.ts";

interface ToolDefinition<
  H extends Home,
  Input extends z.ZodRawShape,
  Output extends z.ZodRawShape,
  Prepared,
  Context,
>
  extends ToolFacts, Behaviour<ArgumentsOf<Input>, ArgumentsOf<Output>, Prepared, Context> {
  home: H;
  profiles?: Exclude<Profile, "full">[];
  input: Input;
  output: Output;
}

/**
 * One definition gives a tool its MCP listing, HTTP route, OpenAPI entry and reference page.
 * `projectId`, `generation` and `operationId` follow from `home` and `effect`, so `input` leaves them out.
 * Every tool whose home is the workspace is under the NDA guard.
 */
export function defineTool<
  H extends Home,
  Input extends z.ZodRawShape,
  Output extends z.ZodRawShape,
  Prepared,
  Context = Contexts[H],
>(
  definition: ToolDefinition<H, Input, Output, Prepared, NoInfer<Context>>,
): Action<NoInfer<Context>> & DescribedTool & { output: z.ZodObject<Output> } {
  const { home, input, output, takesOperationId = true } = definition;
  const changes = changesState(definition);
  const inWorkspace = home === "workspace" && takesProjectId(definition);
  return {
    ...definition,
    profiles: definition.profiles ?? [],
    scopes: [definition.scope, ...(definition.alsoScopes ?? [])].map((scope) => `cloud.${scope}` as const),
    doors: ["tools", "console"],
    opensWith: definition.name,
    output: z.object(output),
    arguments: new Arguments({
      // Optional here, because a pinned connection may leave it out. The Organization requires it of the others.
      ...(takesProjectId(definition) && { projectId: projectName.optional() }),
      ...(inWorkspace && { generation: positive.optional() }),
      ...input,
      ...(changes && takesOperationId && { operationId: uuid.optional() }),
    }),
    result: z.object({
      ...(inWorkspace && { projectId: z.string(), generation: z.int() }),
      ...output,
      ...(changes && { replayed: z.boolean().optional() }),
    }),
  };
}

/** A workspace's tool that `bondpad mcp` can run too. */
export function definePortableTool<Input extends z.ZodRawShape, Output extends z.ZodRawShape, Prepared>(
  definition: ToolDefinition<"workspace", Input, Output, Prepared, PortableContext>,
) {
  return defineTool<"workspace", Input, Output, Prepared, PortableContext>(definition);
}
