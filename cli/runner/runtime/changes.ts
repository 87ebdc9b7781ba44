// Decides when a file that a shell has changed is whole, and whose change it is.
import { MINUTE, SECOND } from "../../../shared/base/limits.ts";
import type { Activity, Shell, ShellJob } from "./activity.ts";
import type { AgreedFile } from "./agreed.ts";
import type { DiskState } from "./folder.ts";

/** How long a closed file must rest to be saved while a program that may have written it runs on, as an editor does. */
const QUIET_TIME = 2 * SECOND;
/** After this much rest, a file is no longer in doubt for a program that runs on. */
const LONGEST_DOUBT = 5 * MINUTE;
/** Lines typed this soon after each other may be writing one file. */
const SAME_FILE_WINDOW = 10 * SECOND;

export interface PendingChange {
  /** Undefined for a deletion. */
  state: DiskState | undefined;
  seenAt: number;
  /** The jobs that may have had a part in the change. `lastJobs` may have made its latest write. */
  jobs: Set<ShellJob>;
  lastJobs: ShellJob[];
  /** The shell that was seen to have it open. */
  holder: Shell | undefined;
  wasOpen: boolean;
  /** It was closed, and then added to. */
  grew: boolean;
  /** The change is an old one: it was reported as impossible to save, or no program has just written the file. */
  isHeldBack: boolean;
  verdict?: Readiness;
}

/**
 * `early` and `doubtful` are saved with a mark: the first while its writer may go on, the second for good.
 * `denied` is taken back. `tainted` may be partly the work of a user who has lost access.
 */
export type Readiness = "whole" | "early" | "doubtful" | "writing" | "unfinished" | "denied" | "tainted";

/** A saved version that may yet prove to be the start of a longer file. */
export interface EarlySave {
  before: AgreedFile | undefined;
  saved: AgreedFile;
  jobs: ShellJob[];
  savedAt: number;
  /** One of the jobs was still running then. */
  isInDoubt: boolean;
}

export const isOld = ({ savedAt }: EarlySave): boolean => Date.now() >= savedAt + LONGEST_DOUBT;

export const isUnderWay = (early: EarlySave): boolean =>
  early.jobs.some(({ hasEnded }) => !hasEnded) && !isOld(early);

/** The changes that have been seen and not saved. */
export class PendingChanges {
  readonly early = new Map<string, EarlySave>();
  readonly #activity: Activity;
  readonly #pending = new Map<string, PendingChange>();
  /** The stamp at which each inode's writer was killed. It stays unfinished under any name, until it changes. */
  readonly #unfinished = new Map<number, string>();
  /** The same for files that were saved with a lasting doubt. */
  readonly #doubtful = new Map<number, string>();
  /** The jobs that ran last, to blame for a change that made no event and is found late. */
  #lastJobs: ShellJob[] = [];

  constructor(activity: Activity) {
    this.#activity = activity;
  }

  get(path: string): PendingChange | undefined {
    return this.#pending.get(path);
  }

  forget(path: string): void {
    this.#pending.delete(path);
  }

  keepOnly(isKept: (path: string) => boolean): void {
    for (const path of this.#pending.keys()) if (!isKept(path)) this.#pending.delete(path);
  }

  /** Follows a file that the runner itself has renamed. */
  move(from: string, to: string): void {
    const change = this.#pending.get(from);
    if (change && this.#pending.delete(from)) this.#pending.set(to, change);
  }

  /** `ran` are the jobs that have run since the file was last known to be as it was. */
  note(path: string, state: DiskState | undefined, ran: ShellJob[]): PendingChange {
    const known = this.#pending.get(path);
    const holder = state && this.#activity.holderOf(state.inode);
    let change = known;
    if (!change || change.state?.stamp !== state?.stamp) {
      const own = ran.filter(({ shell }) => shell === holder);
      const lastJobs = own.length > 0 ? own : ran.length > 0 ? ran : this.#lastJobs;
      // Whoever changes a file that was held back has taken it over.
      const earlier = known?.isHeldBack ? undefined : known;
      const early = this.early.get(path);
      const before = earlier?.state ?? (early && isUnderWay(early) ? early.saved.state : undefined);
      const isLonger = state !== undefined && before?.inode === state.inode && state.size > before.size;
      change = {
        state,
        seenAt: Date.now(),
        jobs: new Set([
          ...(earlier?.jobs ?? []),
          ...lastJobs,
          ...(isLonger && early && isUnderWay(early) ? early.jobs.filter(({ hasEnded }) => !hasEnded) : []),
        ]),
        lastJobs,
        holder: earlier?.holder,
        isHeldBack: ran.length === 0 && !holder,
        wasOpen: earlier?.wasOpen ?? false,
        grew: isLonger && (earlier?.grew || !earlier?.wasOpen),
      };
      this.#pending.set(path, change);
    }
    if (holder) [change.holder, change.wasOpen] = [holder, true];
    return change;
  }

  markUnfinished({ inode, stamp }: DiskState): void {
    this.#unfinished.set(inode, stamp);
  }

  markDoubtful({ inode, stamp }: DiskState): void {
    this.#doubtful.set(inode, stamp);
  }

  /** `isCopy` is for the shell's side of a conflict, which is listed as that, and replaces nothing. */
  judge(change: PendingChange, isCopy: boolean): Readiness {
    const { state, lastJobs, grew } = change;
    const jobs = [...change.jobs];
    const live = jobs.filter(({ hasEnded }) => !hasEnded);
    if (jobs.some(({ shell }) => shell.isDenied))
      return !state || (!change.isHeldBack && jobs.every(({ shell }) => shell.isDenied))
        ? "denied"
        : "tainted";
    if (state && this.#activity.holderOf(state.inode))
      return isCopy && live.length === 0 ? "whole" : "writing";
    if (state && this.#unfinished.get(state.inode) === state.stamp) return "unfinished";
    const wasInDoubt = state !== undefined && this.#doubtful.get(state.inode) === state.stamp;
    if (live.length === 0) {
      const wasCutOff = jobs.some((job) => job.wasCutOff);
      if (wasCutOff && grew) return "unfinished";
      return state && (wasCutOff || wasInDoubt || (change.wasOpen && change.holder?.kills))
        ? "doubtful"
        : "whole";
    }
    const savedAs = wasInDoubt ? "doubtful" : "early";
    // One shell's finished work does not wait for another's, which merely ran at the same time.
    const isDone = (job: ShellJob) =>
      job.hasEnded && !job.wasCutOff && live.every(({ shell }) => shell !== job.shell);
    if (!grew && !change.wasOpen && lastJobs.some(isDone)) return savedAs;
    if (!grew && change.holder && live.every(({ shell }) => shell !== change.holder)) return savedAs;
    const isQuiet = Date.now() >= change.seenAt + QUIET_TIME;
    return isQuiet && jobs.some(({ kind }) => kind !== "command") ? savedAs : "writing";
  }

  /** The paths to look at again, though nothing has touched them. */
  due(isCopy: (path: string) => boolean): string[] {
    return [...this.#pending]
      .filter(([path, change]) => {
        const verdict = this.judge(change, isCopy(path));
        return verdict !== change.verdict && (change.verdict === "writing" || verdict === "denied");
      })
      .map(([path]) => path);
  }

  /** `before` is what the path held before its content began to be written. */
  saved(path: string, before: AgreedFile | undefined, saved: AgreedFile | undefined): void {
    const change = this.#pending.get(path);
    const [jobs, isInDoubt] = [[...(change?.jobs ?? [])], change?.verdict === "early"];
    this.#pending.delete(path);
    if (saved && (isInDoubt || jobs.some(({ kind }) => kind !== "command")))
      this.early.set(path, { before, saved, jobs, savedAt: Date.now(), isInDoubt });
    else this.early.delete(path);
  }

  /** Drops the early saves that nothing can add to any more. */
  expire(): void {
    for (const [path, { jobs, savedAt }] of this.early)
      if (
        jobs.every(({ hasEnded }) => hasEnded) &&
        !this.#pending.has(path) &&
        Date.now() > savedAt + SAME_FILE_WINDOW
      )
        this.early.delete(path);
  }

  isWaiting(): boolean {
    return this.#pending.values().some(({ verdict }) => verdict === "writing");
  }

  remember(ran: ShellJob[]): void {
    if (ran.length > 0) this.#lastJobs = ran;
  }
}

/** The job that most likely made a change: the one that had the file open, else one that just ended, else the newest. */
export function likeliestWriter({ lastJobs, jobs, holder }: PendingChange): ShellJob | undefined {
  const rank = (job: ShellJob) =>
    2 * Number(job.shell === holder) + Number(job.hasEnded && job.kind !== "group");
  const [best] = (holder ? [...jobs] : lastJobs).toSorted(
    (a, b) => rank(b) - rank(a) || b.startedAt - a.startedAt,
  );
  // Take that shell's first job, since a shell also wakes when a job that an earlier line started has ended.
  return jobs.values().find(({ shell }) => shell === best?.shell);
}
