import { CallError } from "../base/errors.ts";
import { DAY, MINUTE, SECOND } from "../base/limits.ts";
import { type Env, organizationOf } from "../call/env.ts";
import type { Guard } from "../call/guard.ts";
import type { Admission } from "../call/messages.ts";
import { ask } from "../call/procedure.ts";
import type { ReviewLock } from "../call/review.ts";
import type { Database } from "../storage/database.ts";
import type { Quota } from "../storage/quota.ts";
import type { Scheduler } from "../storage/timers.ts";
import type { Journal } from "./journal.ts";
import { RunnerLink, type RuntimeSockets } from "./link.ts";
import { offerRuntime, runtimeAccess, type ShellUser } from "./procedures.ts";
import type { ShellAuthor, ShellChange, UnsavedFile } from "./protocol.ts";
import type { RuntimeCommand, RuntimeLease, RuntimeRecord } from "./record.ts";
import type { Terminals } from "./terminals.ts";
import type { Unsaved } from "./unsaved.ts";

const CHECK_EVERY = 3 * SECOND;
/** Long enough for a runner to dial again after the gateway has restarted. */
const MAX_UNANSWERED = 3;
/** How long a call waits for a start or a stop to end, before it says how far that is. */
const MAX_WAIT = 25 * SECOND;
const LONGEST_CHANGE = 5 * MINUTE;
const OUTPUT_KEPT = DAY;

const leaseEnded = () => new CallError("UNAVAILABLE", "The runtime's lease has ended.");
const openerOf = ({ connectionId }: { connectionId: string }): ShellAuthor => ({
  connectionId,
  tool: "terminals.open",
});
const needsReview = ({ path }: ShellChange): UnsavedFile => ({
  path,
  reason: "refused",
  message: "This project requires review, so no shell's change is saved. Make it in a draft.",
});

export interface RuntimeParts {
  env: Env;
  sockets: RuntimeSockets;
  database: Database;
  timers: Scheduler<"checkRuntime">;
  guard: Guard;
  reviewLock: ReviewLock;
  record: RuntimeRecord;
  journal: Journal;
  terminals: Terminals;
  unsaved: Unsaved;
  /** Makes a change to the saved files as the shell, which is audited and announced like a call's. */
  asShell<T>(
    save: { lease: RuntimeLease; workspaceBytes: number | null; by?: ShellUser; unit?: string },
    change: (quota: Quota) => T,
  ): T;
}

/** The life of a project's runtime: a folder and its terminals, on one runner, under a lease. */
export class Runtime {
  readonly link: RunnerLink;
  readonly #parts: RuntimeParts;
  /** Counts missed checks, not seconds, so that no runner is blamed for a gateway that was down or busy. */
  #unanswered = 0;
  #stopping = false;
  /** The commands under way. A runner of the first release does not say whose work it saves. */
  readonly #commands = new Set<ShellAuthor>();

  constructor(parts: RuntimeParts) {
    this.#parts = parts;
    const { record, journal, terminals, unsaved, database } = parts;
    const done = (change: () => void) => (database.transaction(change), {});
    this.link = new RunnerLink(parts.sockets, () => record.get().lease?.id, {
      pull: async ({ after, again }) => {
        await this.#checkAccess();
        return { ...journal.pull(after, again), knowsAuthors: true };
      },
      save: async ({ changes, by, unit }) => {
        const { denied, users, ...access } = await (by ? this.#checkAccess(by) : this.#checkAllAccess());
        if (denied.length > 0) return { conflicts: [], refused: [], denied };
        // A program that nobody can be named for, or one whose save set out just before the switch.
        if (parts.reviewLock.isRequired()) return { conflicts: [], refused: changes.map(needsReview) };
        return parts.asShell({ ...access, by: users[0] ?? undefined, unit }, (quota) =>
          journal.save(changes, quota),
        );
      },
      standing: async ({ by }) => ({ denied: (await this.#checkAccess(by)).denied }),
      report: (report) =>
        done(() => unsaved.update({ ...report, unsavedCount: report.unsavedCount ?? report.unsaved.length })),
      ready: () =>
        done(() => record.get().state === "starting" && record.moveTo("running", record.get().reason)),
      exited: ({ terminalId, exitCode }) => done(() => terminals.exited(terminalId, exitCode)),
      fail: ({ reason }) => done(() => this.end(reason)),
    });
  }

  /**
   * Starts, stops or resumes the runtime, once for each ID, and waits a while for that to finish. True if it
   * began a fresh folder.
   */
  async change(kind: RuntimeCommand, id: string, principal: Admission, origin: string): Promise<boolean> {
    const { record, database, guard } = this.#parts;
    const settled = (...passing: string[]) =>
      record.changes.until(() => !passing.includes(record.get().state), MAX_WAIT);
    if (kind !== "stop") {
      await settled("stopping");
      // A console user passes the NDA guard, but a runner must never get a protected project's files.
      guard.check(undefined);
    }
    if (record.isRepeat(kind, id)) return false;
    const lease = database.transaction(() => {
      record.remember(kind, id);
      if (kind === "stop") return this.#stop(id, true);
      if (record.get().state === "stopping")
        throw new CallError("UNAVAILABLE", "The runtime is still stopping. Try again shortly.");
      return kind === "start" ? this.#start(id, principal, origin) : this.#resume(id, principal, origin);
    });
    if (lease) await this.#findRunner(lease);
    if (kind === "stop") void this.#finishStopping();
    if (kind === "resume") await this.syncTerminals();
    await settled("starting", "stopping");
    return lease !== undefined;
  }

  #start(
    id: string,
    { organizationId, projectId, userId }: Admission,
    origin: string,
    reason?: string,
  ): RuntimeLease | undefined {
    const { record, journal } = this.#parts;
    if (["starting", "running"].includes(record.get().state)) return undefined;
    this.#release();
    const lease = { id: crypto.randomUUID(), organizationId, projectId, userId, origin };
    record.setOperation(id, false);
    record.setLease(lease);
    this.#parts.unsaved.startAfresh();
    record.moveTo("starting", reason);
    journal.restart();
    this.#checkSoon();
    return lease;
  }

  #resume(id: string, principal: Admission, origin: string): RuntimeLease | undefined {
    const { record } = this.#parts;
    const { state, operationId } = record.get();
    if (state !== "stopped" || operationId !== id) {
      const advice =
        state === "stopped"
          ? "Pass the operationId that runtime.status shows"
          : "It is not stopped: see runtime.status";
      throw new CallError("OPERATION_CONFLICT", `This is not the ID of the runtime's stop. ${advice}.`);
    }
    if (!this.link.isConnected())
      return this.#start(
        id,
        principal,
        origin,
        "No runner had its build output any more, so it began afresh.",
      );
    record.setOperation(id, false);
    record.moveTo("running");
    this.#parts.unsaved.update({ ignored: [], ignoredCount: 0 });
    this.#checkSoon();
    return undefined;
  }

  #stop(id: string, asked: boolean): undefined {
    const { record, terminals } = this.#parts;
    const { state } = record.get();
    record.setOperation(id, asked);
    terminals.close();
    if (state === "starting") this.#release();
    record.moveTo(
      state === "running" || state === "stopping" ? "stopping" : "stopped",
      asked ? null : "It was idle.",
    );
    this.#checkSoon();
  }

  /** The runner saves what has changed. If it does not answer, the next check asks again. */
  async #finishStopping(): Promise<void> {
    const { record } = this.#parts;
    if (this.#stopping || record.get().state !== "stopping") return;
    this.#stopping = true;
    const saved = await this.link.peer.call("stop", {}, LONGEST_CHANGE).catch(() => undefined);
    this.#stopping = false;
    if (!saved || record.get().state !== "stopping") return;
    this.#parts.unsaved.update({ ignored: saved.ignored ?? [], ignoredCount: saved.ignoredCount ?? null });
    record.moveTo("stopped", record.get().reason);
  }

  async #findRunner(lease: RuntimeLease): Promise<void> {
    const { env, record } = this.#parts;
    const whyNot = await ask(organizationOf(env, lease.organizationId), offerRuntime, lease);
    if (whyNot && record.get().lease?.id === lease.id) this.end(whyNot);
  }

  /** Ends the lease, so that the runner wipes the folder. Nothing more is saved from it. */
  end(reason: string, state: "failed" | "stopped" = "failed"): void {
    const { record } = this.#parts;
    if (!record.get().lease) return;
    this.#release();
    if (record.get().state === "stopped") return;
    if (state === "stopped") record.setOperation(crypto.randomUUID(), record.get().holdsJobs === 1);
    record.moveTo(state, reason);
  }

  clear(): void {
    this.#release();
    this.#parts.record.clear();
    this.#parts.terminals.clear();
  }

  /** Runs every few seconds while a runtime is live. It never waits for the runner. */
  async check(): Promise<void> {
    const { record, env, timers } = this.#parts;
    if (!record.get().lease) return;
    if (record.get().state === "stopped") {
      const until = record.get().activeAt + OUTPUT_KEPT;
      return Date.now() < until ? timers.schedule("checkRuntime", until) : this.#release();
    }
    this.#checkSoon();
    if (!(await this.#checkAccess().catch(() => undefined))) return;

    const { state, activeAt } = record.get();
    if (this.#unanswered++ === MAX_UNANSWERED)
      return this.end("Its runner was lost. The saved files are as they were last saved.");
    if (state !== "running" && Date.now() > activeAt + LONGEST_CHANGE)
      return this.end(`Its runner never finished ${state}.`);
    if (state === "running" && Date.now() >= record.idleStopAt(env)) this.#stop(crypto.randomUUID(), false);
    void this.#finishStopping();
    void this.syncTerminals();
  }

  /** Has the runner close the terminals that are no longer live. Its answer also shows that it is there. */
  async syncTerminals(): Promise<void> {
    const terminalIds = this.#parts.terminals.live().map(({ terminalId }) => terminalId);
    const running = this.#parts.record.get().state === "running";
    const answer = await this.link.peer
      .call("keepOnly", { terminalIds, running }, MAX_UNANSWERED * CHECK_EVERY)
      .catch(() => undefined);
    if (!answer) return;
    this.#unanswered = 0;
    if (!answer.checksAccess && this.#commands.size > 0) await this.#checkAllAccess().catch(() => undefined);
  }

  /** Sends an input on an author's behalf. */
  async input<T>(author: ShellAuthor, send: () => Promise<T>): Promise<T> {
    if (author.tool === "terminals.run") this.#commands.add(author);
    return send().finally(() => this.#commands.delete(author));
  }

  /** A runner of the first release can neither end one command nor leave out its files, so its runtime ends. */
  async #checkAllAccess() {
    const open = this.#parts.terminals.live().filter(({ state }) => state === "open");
    const access = await this.#checkAccess([...this.#commands, ...open.map(openerOf)]);
    if (access.denied.length === 0) return { ...access, users: [] };
    this.end(
      "A user lost access while their program ran, and its runner is too old to end only that. Start it again.",
    );
    throw leaseEnded();
  }

  /** Asks the Organization afresh, before any file moves. Ends the runtime or the terminals that it no longer allows. */
  async #checkAccess(authors: ShellAuthor[] = []) {
    const { env, record, terminals, guard } = this.#parts;
    const { lease } = record.get();
    if (!lease) throw leaseEnded();
    const live = terminals.live();
    const asked = [...authors, ...live.map(openerOf)];
    const organization = organizationOf(env, lease.organizationId);
    const { serves, users, workspaceBytes } = await ask(organization, runtimeAccess, {
      ...lease,
      authors: asked,
    });
    if (record.get().lease?.id !== lease.id || !guard.isOpen()) throw leaseEnded();
    for (const [at, { terminalId }] of live.entries())
      if (!users[authors.length + at]) terminals.close(terminalId);
    const denied = authors.filter((_, at) => !users[at]);
    if (serves) return { lease, workspaceBytes, users: users.slice(0, authors.length), denied };
    this.end("Its runner may no longer serve this project.");
    throw leaseEnded();
  }

  #release(): void {
    const { record, journal, terminals } = this.#parts;
    record.setLease(undefined);
    journal.clear();
    terminals.close();
    this.#unanswered = 0;
    this.link.end();
  }

  #checkSoon(): void {
    this.#parts.timers.schedule("checkRuntime", Date.now() + CHECK_EVERY);
  }
}
