// A shell's processes as /proc shows them. inotify tells neither who wrote a file nor whether they are done.
import { lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { uptime } from "node:os";
import { SECOND } from "../../../shared/base/limits.ts";
import { ifPossible } from "../../base/files.ts";

/** How long a process is remembered as unrelated. It is too short for its ID to be reused. */
const REMEMBER_OTHERS = 5 * SECOND;

export interface Process {
  pid: number;
  name: string;
  isAsleep: boolean;
  parent: number;
  group: number;
  session: number;
  /** The group that has its terminal. */
  foreground: number;
  startedAt: number;
}

const readProc = (pid: number, file: string) =>
  ifPossible(() => readFileSync(`/proc/${pid}/${file}`, "latin1")) ?? "";

function describe(pid: number): Process | undefined {
  const [, name = "", rest] = /^\d+ \(([^]*)\) (.*)/.exec(readProc(pid, "stat")) ?? [];
  if (!rest || rest.startsWith("Z")) return undefined;
  const [, parent = 0, group = 0, session = 0, , foreground = 0, ...more] = rest.split(" ").map(Number);
  const isAsleep = /^[STt]/.test(rest);
  return { pid, name, isAsleep, parent, group, session, foreground, startedAt: more[13] ?? 0 };
}

/** Changes whenever the process has run. Undefined where that cannot be told, as with threads. */
export function progressOf({ pid, isAsleep }: Process): string | undefined {
  const status = readProc(pid, "status");
  if (!isAsleep || !/^Threads:\s+1$/m.test(status)) return undefined;
  return `${pid} ${status.match(/(?<=ctxt_switches:\s+)\d+/g)?.join(" ")}`;
}

/** Its group's ID as its own sandbox knows it. */
export const innerGroupOf = ({ pid }: Process): number =>
  Number(/^NSpgid:.*\s(\d+)$/m.exec(readProc(pid, "status"))?.[1]);

/** The inodes on a device that a process has open, or mapped, for writing. */
export function writtenBy({ pid }: Process, device: number): number[] {
  const opened = (ifPossible(() => readdirSync(`/proc/${pid}/fd`)) ?? []).flatMap((descriptor) => {
    const link = `/proc/${pid}/fd/${descriptor}`;
    const file = ifPossible(() => (lstatSync(link).mode & 0o200 ? statSync(link) : undefined));
    return file?.isFile() && file.dev === device ? file.ino : [];
  });
  const mapped = readProc(pid, "maps")
    .matchAll(/^\S+ .w.s \S+ (\w+):(\w+) (\d+)/gm)
    .filter(([, major = "", minor = ""]) => deviceOf(parseInt(major, 16), parseInt(minor, 16)) === device)
    .map((match) => Number(match[3]));
  return [...opened, ...mapped];
}

const deviceOf = (major: number, minor: number) => major * 256 + (minor % 256) + (minor >> 8) * 2 ** 20;

/** When a `timeout` will end its program, by `performance.now`. */
export function deadlineOf({ pid, startedAt }: Process): number {
  const limit = /^[^\0]*\0(?:-[ks]\0[^\0]*\0|-[^\0]*\0)*([\d.]+)([smhd]?)\0/.exec(readProc(pid, "cmdline"));
  const seconds = Number(limit?.[1]) * ({ m: 60, h: 3600, d: 86_400 }[String(limit?.[2])] ?? 1);
  // The kernel counts a start in hundredths of a second since boot.
  return performance.now() + ((seconds || Infinity) + startedAt / 100 - uptime() - 0.02) * SECOND;
}

export function signal(processes: Process[], name: "SIGSTOP" | "SIGKILL"): void {
  for (const { pid } of processes) ifPossible(() => process.kill(pid, name));
}

/** All that one child of the runner has started. That child must lead a Unix session. */
export class ProcessTree {
  readonly #root: number;
  #others = new Set<number>();
  #othersSince = 0;
  /** Each member's start time, by its ID. Without a sandbox, only this identifies one that leaves its parent and session. */
  #members = new Map<number, number>();

  constructor(root: number) {
    this.#root = root;
  }

  /** The oldest first. */
  list(): Process[] {
    if (Date.now() > this.#othersSince + REMEMBER_OTHERS)
      [this.#others, this.#othersSince] = [new Set([0]), Date.now()];
    const unknown = readdirSync("/proc")
      .map(Number)
      .flatMap((pid) => (pid > 0 && !this.#others.has(pid) && describe(pid)) || []);
    const children = Map.groupBy(unknown, ({ parent }) => parent);
    const withDescendants = (found: Set<Process>) => {
      for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
      return found;
    };
    const isKnown = ({ pid, session, startedAt }: Process) =>
      pid === this.#root || session === this.#root || this.#members.get(pid) === startedAt;
    const members = withDescendants(new Set(unknown.filter(isKnown)));
    // One whose parent has just gone is neither, and is looked at again.
    const others = withDescendants(new Set(unknown.filter(({ parent }) => this.#others.has(parent))));
    for (const { pid } of others.difference(members)) this.#others.add(pid);
    this.#members = new Map(members.values().map(({ pid, startedAt }) => [pid, startedAt]));
    return [...members].toSorted((a, b) => a.startedAt - b.startedAt || a.pid - b.pid);
  }

  /** Stops them all, so that what they have open is what they leave unfinished. */
  freeze(): Process[] {
    const stopped = new Set<number>();
    for (let round = 1; ; round++) {
      const all = this.list();
      const fresh = all.filter(({ pid }) => !stopped.has(pid));
      signal(fresh, "SIGSTOP");
      for (const { pid } of fresh) stopped.add(pid);
      if (fresh.length === 0 || round === 10) return all;
    }
  }
}
