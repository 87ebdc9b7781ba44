import { z } from "zod";
import { positive, uuid } from "../base/fields.ts";
import type { PortableContext } from "../edge/actions/portable.ts";
import {
  type Action,
  type ActionAt,
  type ArgumentsOf,
  type Behaviour,
  changesState,
  type Contexts,
  type Effect,
  type Home,
  type Role,
  takesProjectId,
} from "./action.ts";
import type { Profile } from "./profiles.ts";
import type { Scope } from "./scopes.ts";
import { Arguments } from "./validation.ts";

type WithoutPrefix<Name> = Name extends `cloud.${infer Rest}` ? Rest : never;

interface ToolFacts {
  name: string;
  title: string;
  description: string;
  scope: WithoutPrefix<Scope>;
  alsoScopes?: readonly WithoutPrefix<Scope>[];
  role: Role;
  effect: Effect;
  /** False for a workspace tool that reports the generation without asking for it. */
  takesGeneration?: false;
  /** False for a change that one of its own arguments makes safe to repeat. */
  takesOperationId?: false;
  /** For a tool that names no project: whether a connection pinned to one still has it. */
  worksPinned?: true;
  whileDeleting?: true;
}

interface ToolDefinition<
  H extends Home,
  Input extends z.ZodRawShape,
  Output extends z.ZodRawShape,
  Prepared,
  Context,
>
  extends ToolFacts, Behaviour<H, ArgumentsOf<Input>, ArgumentsOf<Output>, Prepared, Context> {
  home: H;
  profiles?: Exclude<Profile, "full">[];
  input: Input;
  output: Output;
}

interface Described extends ToolFacts {
  profiles: Profile[];
  /** The OAuth scopes that a connection needs. */
  scopes: Scope[];
  result: z.ZodObject;
}

export type UngroupedTool = Action & Described;
export type Tool = UngroupedTool & { group: string };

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
): ActionAt<H, NoInfer<Context>> & Described & { output: z.ZodObject<Output> } {
  const { home, input, output, takesGeneration = true, takesOperationId = true } = definition;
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
      ...(takesProjectId(definition) && { projectId: uuid.optional() }),
      ...(inWorkspace && takesGeneration && { generation: positive }),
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

/** Several clients refuse dots in a tool's name. */
export const mcpName = (tool: { name: string }): string => tool.name.replaceAll(".", "_");

export const httpPath = (tool: { name: string }): string => `/api/${tool.name.replaceAll(".", "/")}`;
