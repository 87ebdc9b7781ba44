// What a command is, and what it works with.
import type { z } from "zod";
import { CallError, unwrap } from "../../../shared/base/errors.ts";
import type { JsonObject } from "../../../shared/base/json.ts";
import type { Action } from "../../../shared/call/action.ts";
import { type Caller, invoke } from "../../../shared/call/invoke.ts";
import type { PagePosition, SlackView } from "../../../shared/slack/message.ts";
import { getProject } from "../../tools/browse.ts";
import type { Asker } from "./payloads.ts";

/** A linked user's request. */
export interface Session extends Asker {
  caller: Caller;
  projectId: string | undefined;
}

export interface Typed {
  /** What follows the command's name. */
  rest: string;
  words: string[];
  /** Where the page to show begins, unless it is the first. */
  position?: PagePosition;
}

export interface Command {
  /** Its arguments. Those in brackets may be left out. */
  usage: string;
  does: string;
  /** The least and the most words after its name. */
  words: [number, number];
  /** Whether its reply can be paged and shared. Those run it again, so it must change nothing. */
  shows?: true;
  run(session: Session, typed: Typed): Promise<SlackView>;
}

type Callable<Result> = Action & { output: z.ZodType<Result> };

export async function call<Result>(
  { caller }: Session,
  action: Callable<Result>,
  args: JsonObject = {},
): Promise<Result> {
  return action.output.parse(unwrap(await invoke(caller, action, args)));
}

export type OpenProject = Awaited<ReturnType<typeof openProject>>;

/** The channel's project, with a `call` that fills in its ID and generation. */
export async function openProject(session: Session) {
  if (!session.projectId) {
    const message =
      "This channel has no project yet. Choose one with /bondpad use PROJECT; /bondpad projects lists yours.";
    throw new CallError("INVALID_ARGUMENT", message);
  }
  const project = await call(session, getProject, { projectId: session.projectId });
  const { projectId, generation } = project;
  return {
    ...project,
    origin: session.caller.origin,
    call: <Result>(action: Callable<Result>, args: JsonObject = {}) =>
      call(session, action, {
        ...args,
        projectId,
        ...("generation" in action.arguments.schema.shape && { generation }),
      }),
  };
}

/** Adapts a command that works on the channel's project. */
export const inProject =
  (run: (project: OpenProject, typed: Typed, session: Session) => Promise<SlackView>): Command["run"] =>
  async (session, typed) =>
    run(await openProject(session), typed, session);
