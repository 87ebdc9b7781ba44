// What the shells of one folder are doing: who may have written a file, and whether they are done with it.
import { randomUUID } from "node:crypto";
import { SECOND } from "../../../shared/base/limits.ts";
import type { ShellAuthor } from "../../../shared/runtime/protocol.ts";
import {
  deadlineOf,
  innerGroupOf,
  type Process,
  ProcessTree,
  progressOf,
  signal,
  writtenBy,
} from "./processes.ts";

/** A job that ends this soon after a sign of killing is taken for killed. */
const KILL_WINDOW = 2 * SECOND;

/** A whole `terminals.run`; or in a terminal, one typed line or one process group that it started. */
export class ShellJob {
  readonly shell: Shell;
  readonly kind: "command" | "line" | "group";
  /** Changes with the same unit are undone together. */
  readonly unit: string;
  readonly startedAt = performance.now();
  /** When it was last seen to have run. */
  ranAt = performance.now();
  progress: string | undefined;
  /** The inodes that it had open for writing when it was last seen. */
  open = new Set<number>();
  /** When something last showed that it is being killed. */
  killingAt = -Infinity;
  hasEnded = false;
  /** It, or some program of it, was ended from outside. */
  wasCutOff = false;

  constructor(shell: Shell, kind: ShellJob["kind"], unit: string = randomUUID()) {
    this.shell = shell;
    this.kind = kind;
    this.unit = unit;
  }
}

export class Activity {
  readonly shells = new Set<Shell>();
  /** The running jobs, and those that ended after the last `forget`. */
  readonly jobs = new Set<ShellJob>();
  /** The inodes whose writers were killed, since these were last taken. */
  readonly interrupted = new Set<number>();
  readonly device: number;
  /** How many processes a sandbox has above the script that it runs. */
  readonly depth: number;

  constructor(device: number, depth: number) {
    this.device = device;
    this.depth = depth;
  }

  poll(): void {
    for (const shell of this.shells) shell.poll();
  }

  live(): ShellJob[] {
    return [...this.jobs].filter(({ hasEnded }) => !hasEnded);
  }

  /** The shell that has an inode open for writing. */
  holderOf(inode: number): Shell | undefined {
    return this.shells.values().find(({ open }) => open.has(inode));
  }

  ranSince(time: number): ShellJob[] {
    return [...this.jobs].filter(({ ranAt }) => ranAt > time);
  }

  /** Drops the jobs that had ended by `time`. Call it once all that they changed has been seen. */
  forget(time: number): void {
    for (const job of this.jobs) if (job.hasEnded && job.ranAt <= time) this.jobs.delete(job);
  }
}

/** One command or terminal. */
export class Shell {
  /** The users whose access is checked while it runs. Empty if the gateway is too old to name them. */
  authors: ShellAuthor[];
  /** Its user has lost access. */
  isDenied = false;
  /** Its programs kill each other, so a file that one had open may be unfinished. */
  kills = false;
  /** Whether a terminal shows its prompt, if its shell tells. */
  isAtPrompt: boolean | undefined;
  /** A terminal's shell is busy, with no program in the foreground. */
  isNearPrompt = false;
  open = new Set<number>();
  readonly #activity: Activity;
  readonly #tree: ProcessTree;
  readonly #isTerminal: boolean;
  readonly #groups = new Map<number, ShellJob>();
  /** The command, or the last line. */
  #main: ShellJob;
  /** The deadline of each `timeout` process, by its ID. Such a process ends its program silently. */
  readonly #deadlines = new Map<number, number>();

  constructor(
    activity: Activity,
    pid: number,
    kind: "command" | "terminal",
    author: ShellAuthor | undefined,
  ) {
    this.#activity = activity;
    this.#tree = new ProcessTree(pid);
    this.#isTerminal = kind === "terminal";
    this.authors = author ? [author] : [];
    this.#main = this.#begin(kind === "command" ? kind : "line");
    activity.shells.add(this);
  }

  poll(): void {
    if (this.#activity.shells.has(this)) this.#see(this.#tree.list());
  }

  /** Something shows that a program is being killed, such as Ctrl-C. */
  expectKill(): void {
    this.#wake();
    for (const job of this.#liveJobs()) job.killingAt = performance.now();
  }

  /** Something shows that a program has failed half-way, though not which. */
  doubt(): void {
    this.#wake();
    this.#main.wasCutOff = true;
  }

  /** Notes what a command's leftovers have open, before they end with it. Without a group, it ends them all. */
  abandon(group?: number): void {
    if (!this.#activity.shells.has(this)) return;
    const all = this.#tree.list();
    const chain = this.#chainOf(all);
    const left = all.filter((each) =>
      group === undefined ? !chain.includes(each) : innerGroupOf(each) === group,
    );
    signal(left, "SIGSTOP");
    for (const inode of this.#writtenBy(left)) this.#activity.interrupted.add(inode);
    if (left.some(canWrite)) this.doubt();
    signal(left, "SIGKILL");
  }

  /** Ends all its processes, and notes what they leave unfinished. */
  kill(pollsFirst = true): void {
    if (!this.#activity.shells.has(this)) return;
    const before = this.#tree.list();
    if (pollsFirst) this.#see(before);
    const frozen = this.#tree.freeze();
    for (const inode of this.#writtenBy(frozen)) this.#activity.interrupted.add(inode);
    const wasStill =
      frozen.length === before.length && frozen.every(({ pid }, at) => pid === before[at]?.pid);
    signal(frozen, "SIGKILL");
    for (const job of this.#liveJobs()) {
      if (!wasStill) job.ranAt = performance.now();
      job.hasEnded = job.wasCutOff = true;
    }
    this.#activity.shells.delete(this);
  }

  /** A terminal's shell has exited by itself, and what it left running ends now. */
  exited(): void {
    if (!this.#activity.shells.has(this)) return;
    this.poll();
    this.#end(this.#main);
    this.kill(false);
  }

  /** Call this when the shell's first process has ended. */
  ended(): void {
    if (!this.#activity.shells.has(this)) return;
    this.#wake();
    this.#watchDeadlines([]);
    for (const job of this.#liveJobs()) this.#end(job);
    this.#activity.shells.delete(this);
  }

  /** Begins a new job if a terminal's shell does something after its last line has ended. */
  #wake(): void {
    if (this.#main.hasEnded && this.#isTerminal && this.#activity.shells.has(this))
      this.#main = this.#begin("line");
  }

  #watchDeadlines(all: Process[]): void {
    for (const [pid, deadline] of this.#deadlines) {
      if (all.some((each) => each.pid === pid)) continue;
      this.#deadlines.delete(pid);
      if (performance.now() >= deadline) this.doubt();
    }
    for (const each of all)
      if (each.name === "timeout" && !this.#deadlines.has(each.pid))
        this.#deadlines.set(each.pid, deadlineOf(each));
  }

  #see(all: Process[]): void {
    this.#watchDeadlines(all);
    if (!this.#isTerminal) {
      this.#update(this.#main, all);
      this.open = this.#main.open;
      return;
    }
    const chain = this.#chainOf(all);
    const shell = all.find(
      ({ parent }) => parent === chain.at(-1)?.pid && chain.length > this.#activity.depth,
    );
    const groups = Map.groupBy(
      all.filter((each) => !chain.includes(each)),
      ({ group }) => group,
    );
    const own = groups.get(shell?.group ?? 0) ?? [];
    groups.delete(shell?.group ?? 0);
    const isIdle =
      own.length === 1 && shell?.isAsleep && shell.foreground === shell.group && this.isAtPrompt !== false;
    this.isNearPrompt = !isIdle && own.length === 1 && !groups.has(shell?.foreground ?? 0);
    if (!isIdle || progressOfAll(own) !== this.#main.progress) this.#wake();
    if (!this.#main.hasEnded) {
      // What the shell opened for a loop, it has closed by the time that it prompts again.
      const { open } = this.#main;
      this.#update(this.#main, own);
      if (isIdle) this.#end(this.#main, open.difference(this.#main.open));
    }

    for (const [id, job] of this.#groups) if (!groups.has(id) && this.#groups.delete(id)) this.#end(job);
    for (const [id, members] of groups) {
      if (!this.#groups.has(id) && members.some(canWrite))
        this.#groups.set(id, this.#begin("group", this.#main.unit));
      const job = this.#groups.get(id);
      if (job) this.#update(job, members);
    }
    this.open = new Set([this.#main, ...this.#groups.values()].flatMap(({ open }) => [...open]));
  }

  #update(job: ShellJob, processes: Process[]): void {
    const progress = progressOfAll(processes);
    if (progress !== undefined && progress === job.progress) return;
    job.progress = progress;
    job.ranAt = performance.now();
    job.open = this.#writtenBy(processes);
  }

  #begin(kind: ShellJob["kind"], unit?: string): ShellJob {
    const job = new ShellJob(this, kind, unit);
    this.#activity.jobs.add(job);
    return job;
  }

  #end(job: ShellJob, closed = job.open): void {
    job.hasEnded = true;
    job.ranAt = performance.now();
    if (job.ranAt > job.killingAt + KILL_WINDOW) return;
    job.wasCutOff = true;
    for (const inode of closed) this.#activity.interrupted.add(inode);
  }

  #liveJobs(): ShellJob[] {
    return this.#activity.live().filter(({ shell }) => shell === this);
  }

  /** The sandbox's own processes and the script that it runs. Each is the oldest child of the one before. */
  #chainOf(all: Process[]): Process[] {
    const chain = all.slice(0, 1);
    for (const each of all)
      if (chain.length <= this.#activity.depth && each.parent === chain.at(-1)?.pid) chain.push(each);
    return chain;
  }

  #writtenBy(processes: Process[]): Set<number> {
    return new Set(processes.flatMap((each) => writtenBy(each, this.#activity.device)));
  }
}

const canWrite = ({ name }: Process) => name !== "sleep";

function progressOfAll(processes: Process[]): string | undefined {
  const each = processes.map(progressOf);
  return each.includes(undefined) ? undefined : each.join();
}

/** How bash, make and the C library say that a program ended half-way. Bash leaves no gap after the longest. */
export const FAILED_HALF_WAY =
  /(?:^|: +\d+ |\][+-]? +)(?:Killed|Terminated|Aborted|Segmentation fault|Bus error|Illegal instruction|(?:File size|CPU time) limit exceeded)(?:$| \(core| {2})|: +\d+ (?:(?:File size|CPU time) limit exceeded|Floating point exception)|No space left on device/m;
/** The exit codes of a program that `timeout` or a signal has ended, but for a closed pipe and Ctrl-Z. */
export const KILLED_CODES = [124, 129, 130, 131, 132, 134, 135, 136, 137, 139, 143, 152, 153];
/** A `timeout` of under a second, which can come and go between two polls. */
export const SHORT_TIMEOUT = /\btimeout\s+(?:-[ks]\s+\S+\s+|-\S+\s+)*(0?\.\d+)s?\s/;
export const KILLS = /\b(?:p?kill|killall)\b/;
