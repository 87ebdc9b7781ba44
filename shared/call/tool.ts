import type { z } from "zod";
import type { Action, Effect, Role } from "./action.ts";
import type { Profile } from "./profiles.ts";
import type { Scope } from "./scopes.ts";

type WithoutPrefix<Name> = Name extends `cloud.${infer Rest}` ? Rest : never;

export interface ToolFacts {
  name: string;
  title: string;
  description: string;
  /** Optional arguments that the profile `assist` does not list, and a description that does without them. */
  inAssist?: { omits: string[]; description?: string };
  scope: WithoutPrefix<Scope>;
  alsoScopes?: readonly WithoutPrefix<Scope>[];
  role: Role;
  effect: Effect;
  /** False for a change that one of its own arguments makes safe to repeat. */
  takesOperationId?: false;
  /** For a tool that names no project: whether a connection pinned to one still has it. */
  worksPinned?: true;
  whileDeleting?: true;
}

export interface DescribedTool extends ToolFacts {
  profiles: Profile[];
  /** The OAuth scopes that a connection needs. */
  scopes: Scope[];
  result: z.ZodObject;
}

export type UngroupedTool = Action & DescribedTool;
export type Tool = UngroupedTool & { group: string };

/** Several clients refuse dots in a tool's name. */
export const mcpName = (tool: { name: string }): string => tool.name.replaceAll(".", "_");

export const httpPath = (tool: { name: string }): string => `/api/${tool.name.replaceAll(".", "/")}`;
