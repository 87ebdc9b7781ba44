// The messages that pass between the edge and the Durable Objects.
import type { Attempt } from "../access/openid.ts";
import type { Failure, Outcome } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import type { HookLock } from "../hooks/inbound/hooks.ts";
import type { Answer, Delivery } from "../hooks/inbound/receive.ts";
import type { Sent } from "../hooks/outbound/targets.ts";
import type { JobReport, JobTerms, Reservation } from "../jobs/protocol/terms.ts";
import type { LoadEnd, RestoredWorkspace } from "../objects/workspace/backup.ts";
import type { RemoteAccess, RemoteRequest } from "../providers/remote-access.ts";
import type { RuntimeStanding } from "../runtime/procedures.ts";
import type { Author } from "../runtime/protocol.ts";
import type { Invitee } from "../slack/links.ts";
import type { Notification } from "../slack/notifications.ts";
import type { Removal, Standing, Visit } from "../slack/procedures.ts";
import type { DumpPage, DumpPosition } from "../storage/dump.ts";
import type { LoadStart } from "../storage/load.ts";
import type { Usage } from "../storage/quota.ts";
import type { StoredRecord } from "../storage/records.ts";
import type { TableRows } from "../storage/rows.ts";
import type { SealCount } from "../storage/secrets.ts";
import type { Route } from "./profiles.ts";
import type { Credential } from "./tokens.ts";

/** One call with valid arguments. The fields that the call path handles are apart from the tool's own. */
export interface Call {
  action: string;
  args: JsonObject;
  projectId?: string;
  generation?: number;
  operationId?: string;
  requestId: string;
  /** Where links in a result point. */
  origin: string;
}

/** What the Organization decides on. */
export interface Petition {
  credential: Credential;
  route: Route;
  call: Call;
  /** Found at the edge, but told only to a caller that passes the checks before it. */
  argumentError?: Failure;
  /** A second look during a call that was admitted, which does not count against the rate limit. */
  recheck?: boolean;
}

/** Whom a call runs for. */
export interface Principal {
  organizationId: string;
  userId: string;
  connectionId: string;
}

/** The Organization's leave to run one call in one workspace. */
export interface Admission extends Principal {
  projectId: string;
  projectSlug: string;
  projectState: "active" | "deleting";
  /** The caller, as a commit names its author. */
  author: { name: string; email: string };
  /** The app or token, as the change log names it. */
  via: string;
  /** The policy's storage limit, if it sets one. */
  workspaceBytes: number | null;
  /** A signed-in member is looking, from whom the NDA guard keeps nothing. */
  inConsole: boolean;
}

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
}

export type OperatorRequest = Pick<Call, "requestId" | "origin">;

/** A browser's return from the OpenID Connect provider. */
export interface ProviderAnswer extends Pick<Call, "requestId" | "origin"> {
  query: string;
  attempt: Attempt;
  browser: string;
}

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

export interface OrganizationApi extends RecordStore {
  /** Admits a call, and runs it if its home is the Organization. */
  call(petition: Petition): Promise<Outcome<{ result: JsonObject } | { admission: Admission }>>;
  /** The names of the tools that a connection may call on a route. */
  availableTools(credential: Credential, route: Route, requestId: string): Promise<Outcome<ToolOffer>>;
  audit(records: AuditRecord[]): Promise<void>;
  /** Takes one of the operator's steps. */
  operate(path: string, args: JsonObject, request: OperatorRequest): Promise<Outcome<JsonObject>>;
  leaveForProvider(
    name: string,
    origin: string,
    requestId: string,
  ): Promise<Outcome<{ url: string; attempt: Attempt }>>;
  /** Gives the new session's token. */
  returnFromProvider(answer: ProviderAnswer): Promise<Outcome<string>>;
  /** A refresh token that was rotated away and comes back has been stolen, from its client or by it. */
  revokeIfReplayed(refreshTokenHash: string): Promise<void>;
  jobTerms(projectId: string, requestId: string): Promise<Outcome<JobTerms>>;
  reserveCredits(reservation: Reservation, policyVersion: number, requestId: string): Promise<Outcome<void>>;
  reportJob(report: JobReport): Promise<void>;
  /** Gives the reason if no runner can take it. */
  offerRuntime(projectId: string, leaseId: string): Promise<string | undefined>;
  runtimeStanding(projectId: string, leaseId: string, authors: Author[]): Promise<RuntimeStanding>;
  /** Checks that the caller's own provider connection reaches a repository, and gives what Git needs for it. */
  remoteAccess(
    principal: Admission,
    request: RemoteRequest,
    requestId: string,
  ): Promise<Outcome<RemoteAccess>>;
  hookLock(id: string, requestId: string): Promise<Outcome<HookLock>>;
  receiveHook(delivery: Delivery): Promise<Outcome<Answer>>;
  /** Null for a request that was seen before. */
  enterFromSlack(visit: Visit, requestId: string): Promise<Outcome<Standing | null>>;
  /** Gives the ticket of a link to the consent page. */
  inviteFromSlack(person: Invitee, requestId: string): Promise<Outcome<string>>;
  removeSlackTeam(removal: Removal): Promise<void>;
  notifySlack(notification: Notification): Promise<Sent>;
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

export interface WorkspaceApi {
  call(admission: Admission, call: Call): Promise<Outcome<JsonObject>>;
  state(requestId: string): Promise<Outcome<WorkspaceState & { usage: Usage & { gitByteLength: number } }>>;
  deliverAudit(): Promise<void>;
  destroy(): Promise<void>;
  dump(after: DumpPosition | undefined, requestId: string): Promise<Outcome<DumpPage & { damage: string[] }>>;
  beginLoad(start: LoadStart, requestId: string): Promise<Outcome<void>>;
  load(restoreId: string, tables: TableRows[], requestId: string): Promise<Outcome<void>>;
  finishLoad(end: LoadEnd, requestId: string): Promise<Outcome<RestoredWorkspace>>;
  reseal(requestId: string): Promise<Outcome<SealCount>>;
  /** Takes the WebSocket of the runtime's runner. */
  fetch(request: Request): Promise<Response>;
}
