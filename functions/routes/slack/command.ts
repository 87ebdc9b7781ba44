// What a command is, and what it works with.
import { CallError } from "../../../shared/base/errors.ts";
import type { JsonObject } from "../../../shared/base/json.ts";
import type { Caller } from "../../../shared/call/invoke.ts";
import { join, markup } from "../../../shared/slack/markup.ts";
import type { PagePosition, SlackView } from "../../../shared/slack/message.ts";
import { type Callable, callAction, projectArguments } from "../../internal/calls.ts";
import { getProject } from "../../tools/browse.ts";
import type { Sender } from "./payloads.ts";

/** A linked user's request, with the caller that acts as them and their channel's project. */
export interface CommandContext extends Sender {
  caller: Caller;
  projectId: string | undefined;
}

export interface CommandArguments {
  /** What follows the command's name. */
  rest: string;
  words: string[];
  /** Where the page to show begins, unless it is the first. */
  position?: PagePosition;
}

export interface Command {
  /** The arguments, as the help shows them. Those in brackets may be left out. */
  usage: string;
  description: string;
  /** The least and the most words after its name. */
  words: [number, number];
  /** Whether its reply can be paged and shared. Those buttons run the command again, so it must change nothing. */
  repeatable?: true;
  run(context: CommandContext, typed: CommandArguments): Promise<SlackView>;
}

export type OpenProject = Awaited<ReturnType<typeof openProject>>;

/** The channel's project, with a `call` that fills in its ID and generation. */
export async function openProject(context: CommandContext) {
  if (!context.projectId) {
    const message =
      "This channel has no project yet. Choose one with /bondpad use PROJECT; /bondpad projects lists yours.";
    throw new CallError("INVALID_ARGUMENT", message);
  }
  const project = await callAction(context.caller, getProject, { projectId: context.projectId });

  return {
    ...project,
    origin: context.caller.origin,
    call: <Result>(action: Callable<Result>, args: JsonObject = {}) =>
      callAction(context.caller, action, { ...args, ...projectArguments(action, project) }),
  };
}

/** Adapts a command that works on the channel's project. */
export const inProject =
  (
    run: (project: OpenProject, typed: CommandArguments, context: CommandContext) => Promise<SlackView>,
  ): Command["run"] =>
  async (context, typed) =>
    run(await openProject(context), typed, context);

/** A reply's title: the project's slug in bold, then the parts that are given. */
export const titleIn = (project: OpenProject, ...parts: Parameters<typeof join>[0]) =>
  join([markup`*${project.slug}*`, ...parts]);
