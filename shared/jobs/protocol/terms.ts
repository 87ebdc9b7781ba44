// What a workspace and its Organization tell each other about jobs.

export interface JobPolicy {
  id: string;
  /** Rises with every change, which makes earlier estimates stale. */
  version: number;
  text: string;
  bundleBytes: number;
  timeoutSeconds: number;
}

export interface JobTerms {
  policy: JobPolicy;
  /** What the runners that may serve this project can run now, as pairs of kind and engine. */
  runs: string[];
  usesOwnRunners: boolean;
  /** Null if the organization has no credit limit. */
  creditsLeft: number | null;
  /** Jobs cost no credits. */
  free?: true;
}

/** By engine, its versions on the runners that may serve a project. One with an unknown version is absent. */
export type EngineVersions = Record<string, string[]>;

export interface Reservation {
  ticket: string;
  projectId: string;
  jobId: string;
  userId: string;
  operation: string;
  engine: string;
  credits: number;
}

/** A job's state in its workspace. `absent` is a reservation whose job never came to be. */
export type JobReport =
  | { state: "absent"; ticket: string }
  | (Reservation & { state: "queued" | "running" | "charged" | "refunded" });

/** Sets the terms of jobs, and has them run: the Organization, or `bondpad mcp` itself. */
export interface JobQueue {
  terms(organizationId: string, projectId: string, requestId: string): Promise<JobTerms>;
  /** Asks the runners now, so that a tool that has just been replaced shows. */
  versions(organizationId: string, projectId: string, requestId: string): Promise<EngineVersions>;
  reserve(
    organizationId: string,
    reservation: Reservation,
    policyVersion: number,
    requestId: string,
  ): Promise<void>;
  /** Throws INSUFFICIENT_CREDITS for a queued job whose credits were not reserved before, and cannot be now. */
  report(organizationId: string, report: JobReport): Promise<void>;
  /** Has every runner drop what it has built for the project. */
  wipeBuilds(organizationId: string, projectId: string): Promise<void>;
}
