// The messages that pass between the edge and the Durable Objects.
import type { ClosedTool } from "./closed-tools.ts";
import type { Failure, Outcome } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import type { StoredRecord } from "../storage/records.ts";
import type { AuditDetail } from "./audit-detail.ts";
import type { SentForm } from "./forms.ts";
import type { Route } from "./profiles.ts";
import type { Credential } from "./tokens.ts";

/** One call with valid arguments. The fields that the call path handles are apart from the tool's own. */
export interface Call {
  action: string;
  args: JsonObject;
  /** It may be a slug until the Organization has looked it up. */
  projectId?: string;
  generation?: number;
  operationId?: string;
  form?: SentForm;
  requestId: string;
  /** Where links in a result point. */
  origin: string;
}

/** What the Organization decides on. */
export interface AccessRequest {
  credential: Credential;
  route: Route;
  call: Call;
  /** An error in the arguments, which is reported only if the caller passes the earlier checks. */
  argumentError?: Failure;
  /** Set when an admitted call is checked again, which does not count against the rate limit. */
  recheck?: boolean;
}

/** Whom a call runs for. */
export interface Principal {
  organizationId: string;
  userId: string;
  connectionId: string;
  /** The app or token, as the logs name it. */
  via?: string;
}

/** The Organization's permission to run one call in one workspace. */
export interface Admission extends Principal {
  projectId: string;
  projectSlug: string;
  projectState: "active" | "deleting";
  /** The caller, as a commit names its author. */
  author: { name: string; email: string };
  via: string;
  /** The policy's storage limit, if it sets one. */
  workspaceBytes: number | null;
  /** The caller is a member in the console, to whom the NDA guard does not apply. */
  inConsole: boolean;
  /** The call runs under `bondpad mcp`, in the caller's own checkout. */
  isLocal?: boolean;
  ownsProject: boolean;
  /** Required review does not hold the caller to drafts. */
  exemptFromReview?: boolean;
  /** The change is refused if what it saves is the work of one of these. */
  closedFileTools?: ClosedTool[];
  /** The caller is in a session that stems from no admin token, and so passes a project's lock. */
  isPerson?: boolean;
}

/** The Organization has either run a call itself, perhaps on a project, or admitted it to a workspace. */
export type Decision = { result: JsonObject; projectId?: string } | { admission: Admission };

export interface AuditRecord extends Principal {
  requestId: string;
  time: number;
  action: string;
  projectId: string | null;
  /** The account or token that the call acted on. */
  subjectId: string | null;
  /** `ok`, or an error code. */
  outcome: string;
  /** Above 1 where a minute's reads are summed up. */
  count: number;
  detail?: AuditDetail;
}

export type OperatorRequest = Pick<Call, "requestId" | "origin">;

export interface RecordStore {
  getRecord(key: string): Promise<string | null>;
  /** With `expected`, writes only if that is the record now, and says whether it did. */
  putRecord(record: StoredRecord, expected?: string | null): Promise<boolean>;
  deleteRecord(key: string): Promise<void>;
  recordKeys(prefix: string): Promise<string[]>;
}

export interface DirectoryApi extends RecordStore {
  /** Counts one request against a rate. */
  allows(key: string, perMinute: number): Promise<boolean>;
}

/** An object that runs procedures. Use it through `ask`, which knows their types. */
export interface ProcedureHost {
  ask<Result>(name: string, args: unknown, requestId: string): Promise<Outcome<Result>>;
}

export interface OrganizationApi extends ProcedureHost {
  /** Admits a call, and runs it if its home is the Organization. */
  call(accessRequest: AccessRequest): Promise<Outcome<Decision>>;
  /** The names of the tools that a connection may call on a route. */
  availableTools(credential: Credential, route: Route, requestId: string): Promise<Outcome<ToolOffer>>;
  /** Runs one of the operator's commands. */
  runOperatorCommand(path: string, args: JsonObject, request: OperatorRequest): Promise<Outcome<JsonObject>>;
  /** Takes a runner's WebSocket. */
  fetch(request: Request): Promise<Response>;
}

export interface ToolOffer {
  names: string[];
  pinned: boolean;
}

export interface WorkspaceState {
  generation: number;
  ndaProtected: boolean;
}

/** What must outlast a restore. */
export interface LastingState extends WorkspaceState {
  reviewRequired?: boolean;
  locked?: boolean;
}

export interface WorkspaceApi extends ProcedureHost {
  call(admission: Admission, call: Call): Promise<Outcome<JsonObject>>;
  /** Takes the WebSocket of the runtime's runner. */
  fetch(request: Request): Promise<Response>;
}
