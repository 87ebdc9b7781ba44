import { logFault } from "./log.ts";
import { flagsOf } from "./object-faults.ts";

const STATUS = {
  INVALID_ARGUMENT: 400,
  INVALID_PATH: 400,
  INVALID_CURSOR: 400,
  UNAUTHENTICATED: 401,
  cloud_reauthorization_required: 401,
  INSUFFICIENT_CREDITS: 402,
  TOOL_NOT_AVAILABLE: 403,
  ROLE_REQUIRED: 403,
  NDA_PROJECT_PROTECTED: 403,
  NDA_SETTINGS_OWNER_REQUIRED: 403,
  REVIEW_REQUIRED: 403,
  ORIGIN_NOT_ALLOWED: 403,
  AI_NOT_ENTITLED: 403,
  AI_MODEL_NOT_ALLOWED: 403,
  AI_EFFORT_NOT_ALLOWED: 403,
  AI_CONTEXT_NOT_ALLOWED: 403,
  UNKNOWN_TOOL: 404,
  PROJECT_NOT_FOUND: 404,
  FILE_NOT_FOUND: 404,
  NOT_FOUND: 404,
  METHOD_NOT_ALLOWED: 405,
  GENERATION_CONFLICT: 409,
  MANIFEST_CONFLICT: 409,
  FILE_VERSION_CONFLICT: 409,
  SETTINGS_CONFLICT: 409,
  PATH_CONFLICT: 409,
  SLUG_TAKEN: 409,
  EMAIL_TAKEN: 409,
  PROJECT_DELETING: 409,
  OPERATION_CONFLICT: 409,
  OPERATION_UNCERTAIN: 409,
  LAST_OWNER: 409,
  GIT_CONFLICT: 409,
  ESTIMATE_STALE: 409,
  JOB_NOT_READY: 409,
  PROJECT_STOPPED: 409,
  RUNTIME_NOT_RUNNING: 409,
  TERMINAL_CLOSED: 409,
  TERMINAL_LIMIT_EXCEEDED: 409,
  AI_CONNECTION_CONFLICT: 409,
  AI_SETTINGS_CONFLICT: 409,
  REQUEST_TOO_LARGE: 413,
  FILE_TOO_LARGE: 413,
  FILE_REQUIRES_BASE64: 422,
  EDIT_NOT_FOUND: 422,
  EDIT_AMBIGUOUS: 422,
  COMPLEXITY_LIMIT_EXCEEDED: 422,
  cloud_rate_limited: 429,
  AI_DAILY_LIMIT_EXCEEDED: 429,
  INTERNAL: 500,
  NOT_SUPPORTED_HERE: 501,
  PROVIDER_ERROR: 502,
  AI_OUTPUT_TOO_LARGE: 502,
  NDA_PROTECTION_UNVERIFIED: 503,
  UNAVAILABLE: 503,
  STORAGE_LIMIT_EXCEEDED: 507,
  storage_limit_exceeded: 507,
} as const;

export type ErrorCode = keyof typeof STATUS;
export const errorStatuses: Readonly<Record<ErrorCode, (typeof STATUS)[ErrorCode]>> = STATUS;

/** An error as callers get it. */
export interface Failure {
  code: ErrorCode;
  message: string;
  applied: "no" | "maybe";
  details?: Record<string, unknown>;
}

/** RPC drops a thrown error's own properties, so errors cross between objects as values. */
export type Outcome<T> = { value: T; error?: undefined } | { error: Failure };

/** A refusal meant for the caller. Its message names the cause and the next step. */
export class CallError extends Error {
  readonly failure: Failure;

  constructor(
    code: ErrorCode,
    message: string,
    details?: Failure["details"],
    applied: Failure["applied"] = "no",
  ) {
    super(message);
    this.failure = { code, message, applied, ...(details && { details }) };
  }

  static from({ code, message, details, applied }: Failure): CallError {
    return new CallError(code, message, details, applied);
  }
}

export function unwrap<T>(outcome: Outcome<T>): T {
  if (outcome.error) throw CallError.from(outcome.error);
  return outcome.value;
}

export async function settle<T>(requestId: string, work: () => T | Promise<T>): Promise<Outcome<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    return { error: toFailure(error, requestId) };
  }
}

export function toFailure(error: unknown, requestId: string): Failure {
  if (error instanceof CallError) return error.failure;
  logFault(error, { requestId });
  const flags = flagsOf(error);
  if (flags.includes("overloaded")) {
    const message =
      "The server is overloaded; your own rate limit is not the cause. Wait 5 seconds, then try again.";
    const details = { reason: "overloaded", retryAfterSeconds: 5 };
    return { code: "cloud_rate_limited", message, applied: "no", details };
  }
  if (flags.length > 0) {
    return { code: "UNAVAILABLE", message: "Storage was briefly unreachable. Try again.", applied: "no" };
  }
  const message = `Bondpad failed unexpectedly. If it happens again, give the operator request ID ${requestId}.`;
  return { code: "INTERNAL", message, applied: "no", details: { requestId } };
}

/** The same failure, for a call whose change may have been made. */
export function maybeApplied(failure: Failure): Failure {
  if (failure.applied === "maybe") return failure;
  const advice =
    "The change may have been made: inspect what it touches before you repeat it, with the same operationId if it had one.";
  return { ...failure, applied: "maybe", message: `${failure.message} ${advice}` };
}

/** Refuses one argument, and names it in the details. */
export function invalidArgument(argument: string, message: string, details?: Failure["details"]): CallError {
  return new CallError("INVALID_ARGUMENT", message, { argument, ...details });
}

export function rateLimited(cause: string): CallError {
  return new CallError("cloud_rate_limited", `${cause} Wait 60 seconds, then try again.`, {
    retryAfterSeconds: 60,
  });
}

export function estimateStale(cause: string): CallError {
  return new CallError("ESTIMATE_STALE", `${cause} Estimate again, review it, then submit.`);
}

/** One wording for a project that is absent and one that is hidden, so that the two cannot be told apart. */
export function projectNotFound(): CallError {
  return new CallError("PROJECT_NOT_FOUND", "No such project. projects.list shows those you can use.");
}
