import type * as z from "zod/mini";
import { runnerActions } from "../../functions/internal/runner.ts";
import { settle } from "../../shared/base/errors.ts";
import type { JsonObject } from "../../shared/base/json.ts";
import { MiB } from "../../shared/base/limits.ts";
import { logFault } from "../../shared/base/log.ts";
import type { Action } from "../../shared/call/action.ts";
import type { Call } from "../../shared/call/messages.ts";
import type { PortableContext } from "../../shared/edge/actions/portable.ts";
import { KIND_NAMES, kindVerb } from "../../shared/jobs/kinds/index.ts";
import type { Offer } from "../../shared/jobs/protocol/messages.ts";
import type {
  EngineVersions,
  JobPolicy,
  JobQueue,
  JobReport,
  JobTerms,
} from "../../shared/jobs/protocol/terms.ts";
import { isRefusal, ServerError } from "../base/errors.ts";
import { notSupportedHere } from "../base/unsupported.ts";
import { KeptBuilds } from "../runner/engines/common/kept-builds.ts";
import { runJob } from "../runner/run-job.ts";
import type { ToolFolders } from "../runner/sandbox/tool-folders.ts";
import { DEFAULT_SLOTS, Slots } from "../runner/slots.ts";
import { idFrom } from "./project.ts";
import type { LocalState } from "./state.ts";

export interface LocalJobOptions {
  runsJobs: boolean;
  unsandboxed: boolean;
  toolFolders?: ToolFolders;
  slots?: number;
}

type Perform = (action: Action<PortableContext>, call: Call) => Promise<JsonObject>;

const POLICY: JobPolicy = {
  id: idFrom("job policy"),
  version: 1,
  text: "A job runs on this machine, on a copy of the sources that it needs. It costs no credits.",
  bundleBytes: 128 * MiB,
  timeoutSeconds: 600,
};

/** The Organization's queue and a runner in one: jobs are free, and run here. */
export class LocalJobs implements JobQueue {
  readonly #options: LocalJobOptions;
  readonly #perform: Perform;
  readonly #shutdown = new AbortController();
  readonly #slots: Slots;
  readonly #builds = new KeptBuilds();
  readonly #taken = new Set<string>();
  readonly #helping = new Set<string>();
  #found: ReturnType<typeof findEngines> | undefined;

  constructor(options: LocalJobOptions, perform: Perform) {
    this.#options = options;
    this.#perform = perform;
    this.#slots = new Slots(options.slots ?? DEFAULT_SLOTS);
  }

  async requireEngineFor(asked: unknown): Promise<void> {
    const kind = KIND_NAMES.find((each) => each === asked) ?? "analyze";
    const { engines, missing } = await this.#engines();
    if (engines.some(({ kinds }) => kinds.includes(kind))) return;
    // The next call searches again, since the user may install the engine meanwhile.
    this.#found = undefined;
    const lacks = missing.map(({ what, advice }) => `${what} is missing. ${advice}`);
    throw notSupportedHere(`This machine cannot ${kindVerb(kind)}. ${lacks.join(" ")}`);
  }

  async terms(): Promise<JobTerms> {
    const { runs } = await this.#engines();
    return { policy: POLICY, runs, usesOwnRunners: true, creditsLeft: null, free: true };
  }

  async versions(): Promise<EngineVersions> {
    const { engines } = await this.#engines();
    return Object.fromEntries(
      await Promise.all(
        engines.map(async (engine) => [engine.name, [await engine.version()]] satisfies [string, string[]]),
      ),
    );
  }

  async reserve(): Promise<void> {}

  async report(_: string, report: JobReport): Promise<void> {
    if (report.state !== "queued" || !this.#options.runsJobs || this.#shutdown.signal.aborted) return;
    const { projectId, ticket } = report;
    this.#taken.add(ticket);
    void this.#slots.run(() => this.#run({ projectId, ticket }));
  }

  /** Also queues the jobs that a run shares with another process, which may have been killed. One claim wins. */
  helpWith(runId: string, { testRuns, jobs }: LocalState): void {
    if (!this.#options.runsJobs) return;
    for (const { jobId, cached, outcome } of testRuns.results(testRuns.get(runId))) {
      const job = cached && outcome === null && jobId !== null ? jobs.find(jobId) : undefined;
      if (job?.state !== "queued" || this.#taken.has(job.ticket) || this.#helping.has(job.ticket)) continue;
      const { projectId, ticket } = job;
      this.#helping.add(ticket);
      void this.#slots.run(async () => {
        if (!this.#shutdown.signal.aborted) await this.#run({ projectId, ticket });
        this.#helping.delete(ticket);
      });
    }
  }

  async wipeBuilds(): Promise<void> {
    this.#builds.wipe();
  }

  /** Cancels this process's jobs, which nobody would otherwise run or wait for. */
  async stop({ database, jobs }: LocalState): Promise<void> {
    for (const job of jobs.live())
      if (this.#taken.has(job.ticket)) database.transaction(() => jobs.requestCancellation(job));
    this.#shutdown.abort();
    await this.#slots.allEnded();
  }

  async #run(offer: Offer): Promise<void> {
    const post = async <T>(path: string, body: unknown, reply: z.ZodMiniType<T>) =>
      reply.parse(await this.#answer(path.slice(1).replace("/", "."), body));
    try {
      const { engines } = await this.#engines();
      await runJob({ post }, engines, offer, this.#shutdown.signal, {
        builds: this.#builds.of(offer.projectId),
      });
    } catch (error) {
      // A job that was cancelled while it waited has no lease to give.
      if (!isRefusal(error, "NOT_FOUND")) logFault(error, { task: "job" });
    }
    this.#taken.delete(offer.ticket);
  }

  /** Answers the runner as the gateway would. */
  async #answer(name: string, sent: unknown): Promise<JsonObject> {
    const requestId = crypto.randomUUID();
    const outcome = await settle(requestId, () => {
      const action = runnerActions.find((each) => each.name === name);
      if (!action) throw new TypeError("The runner called an unknown action");
      const { projectId, ...args } = action.arguments.parse(sent);
      return this.#perform(action, { action: name, args, requestId, origin: "" });
    });
    if (outcome.error) throw new ServerError(outcome.error);
    return outcome.value;
  }

  #engines() {
    return (this.#found ??= findEngines(this.#options));
  }
}

async function findEngines({ unsandboxed, toolFolders }: LocalJobOptions) {
  const available = await import("../runner/engines/available.ts");
  const found = await available.findEngines(unsandboxed, {}, toolFolders);
  return { ...found, runs: available.pairsOf(found.engines) };
}
