// An action is anything that the call path runs: a tool, an admin action or an internal action.
import type { z } from "zod";
import type { JsonObject } from "../base/json.ts";
import type { Work } from "../base/pacer.ts";
import type { Quota } from "../storage/quota.ts";
import type { AuditDetail } from "./audit-detail.ts";
import type { Door } from "./doors.ts";
import type { Admission, Call, Principal } from "./messages.ts";
import type { Cursor } from "./paging.ts";
import type { ExternalChange } from "./receipts.ts";
import type { Arguments } from "./validation.ts";

export interface CallContext {
  call: Call;
  principal: Principal;
  cursor: Cursor;
}

/** The context of an action in a Workspace, with the modules that its code needs. */
export interface InWorkspace<Modules> extends CallContext {
  principal: Admission;
  workspace: Modules;
  quota: Quota;
}

/** Where an action runs. `project` is the Organization, acting on one project. */
export type Home = "organization" | "project" | "workspace";

/** The least role that may run an action. `a|b` is either. */
export type Role =
  | "member"
  | "admin"
  | "viewer"
  | "editor"
  | "owner"
  | "runtime"
  | "viewer|admin"
  | "owner|admin"
  | "owner|submitter";

export type Effect = "read" | "additive" | "destructive" | "external" | "external-read";

export type ArgumentsOf<Fields extends z.ZodRawShape> = z.output<z.ZodObject<Fields>>;

/** The code of an action. It holds no access check: the call path has made them all. */
export interface Behaviour<Args, Result, Prepared, Context> {
  /** For a tool whose own arguments name its project. It takes and returns no `projectId` or `generation`. */
  projectIn?(args: Args): string;
  /**
   * Does everything that must await. Access is checked again when it ends. As a generator it pauses like
   * `*run`, but outside the transaction, which can stay open only for a limited time.
   */
  prepare?(args: Args, context: Context, externalChange: ExternalChange): Promise<Prepared> | Work<Prepared>;
  /** Frees what `prepare` has set aside, when `run` fails or is not reached. */
  discard?(prepared: Prepared): void;
  /**
   * Never awaits, so a change commits with its receipt and audit record, or not at all. In a Workspace it may
   * be a generator: other projects' calls then run where it yields, while its own project's calls wait.
   */
  run(args: Args, context: Context, prepared: Prepared): Result | Work<Result>;
  /**
   * Waits for what `run` has started, and gives the result in place of `run`'s. It also follows a replay, so
   * a repeated call shows how far the work has come. Access is checked again when it ends.
   */
  followUp?(args: Args, context: Context, started: Result): Promise<Result>;
  /** For the role `owner|submitter`: the user who started what the arguments name. */
  submitterOf?(args: Args, context: Context): string | undefined;
  /**
   * Under required review a connection may make a change only if it names a draft, unless this says otherwise.
   * True declares that it leaves the saved files, the settings, the index, the current branch and the source alone.
   */
  needsNoReview?: boolean | ((args: JsonObject) => boolean);
  /** The next step when required review refuses it, if that is not to pass `draft`. */
  reviewAdvice?: string;
  /** True lets connections and admin tokens run it on a locked project. It must neither show content nor widen access. */
  whileLocked?: boolean;
  /** What the audit log says of a change. It is asked just before `run`, and gives no path, content or secret. */
  detail?(args: Args, context: Context, prepared: Prepared): AuditDetail;
  /** True has a repeat wait for the call with its `operationId` that is still under way, and then get its result. */
  repeatWaits?: boolean;
  /** Names a result field that no receipt may store, such as a one-time link, and makes it again for a replay. */
  unstored?: { field: string; remake(args: Args, context: Context, kept: JsonObject): string };
}

export interface Action<Context = CallContext> extends Behaviour<JsonObject, JsonObject, unknown, Context> {
  name: string;
  home: Home;
  role: Role;
  effect: Effect;
  arguments: Arguments;
  doors: Door[];
  /** The tool whose availability opens this action, or null for an admin action. */
  opensWith: string | null;
  /** Other tools that must be available too. */
  alsoNeeds?: readonly string[];
  /** Whether it still answers for a project that is being deleted. */
  whileDeleting?: boolean;
}

/** An action that only Bondpad's own code calls. No caller can name one. */
export interface InternalAction<Result, Context = CallContext> extends Action<Context> {
  output: z.ZodType<Result>;
}

export const takesProjectId = (action: { home: Home; projectIn?: unknown }): boolean =>
  action.home !== "organization" && !action.projectIn;

export const changesState = ({ effect }: { effect: Effect }): boolean => !effect.endsWith("read");

/** An internal action that counts as a read may still move its series on, as each piece of an upload does. */
export const isSafeToRepeat = (action: Pick<Action, "name" | "effect" | "opensWith">): boolean =>
  !changesState(action) && (action.opensWith === null || action.opensWith === action.name);

/** A dry run changes nothing, whatever its tool's effect. */
export const willChange = (action: { effect: Effect }, call: Call): boolean =>
  changesState(action) && call.args.dryRun !== true;
