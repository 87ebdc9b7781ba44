// What a sandbox can see, as a command line for bubblewrap.
import { execFile } from "node:child_process";
import { randomInt } from "node:crypto";
import { lstatSync, readdirSync, readlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { MiB, SECOND } from "../../../shared/base/limits.ts";
import type { ToolFolders } from "./tool-folders.ts";

export interface Bubblewrap {
  program: string;
  /** Whether jobs run as a user of their own. The kernel does not limit the processes of root. */
  dropsRoot: boolean;
}

/** A job's one writable folder. It is held in memory, so it ends with the sandbox. */
export const JOB_FOLDER = "/job";
/** Where a job sees what its engine has built for all projects. */
export const LIBRARY_FOLDER = "/library";
export const SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"];

/** A prefix is never shown whole: `~/.local` holds programs, and the data folder too. */
const TOOL_FOLDERS = /^(s?bin|lib(32|64|exec)?|include|[\w-]+-linux-gnu)$/;
const SYSTEM_FILES = ["/usr/share", "/etc/alternatives", "/etc/ld.so.cache"];
const NETWORK_FILES = ["/etc/hosts", "/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/ssl/certs"];

/** Bash's first line in a sandbox. The PTY library leaves every terminal open in all children of the runner. */
export const CLOSE_INHERITED =
  "for open in /proc/self/fd/*; do open=${open##*/}; [[ $open = [0-4*] ]] || exec {open}>&-; done; unset open";

/** The `PATH` inside a sandbox that can use these programs. */
export function searchPath(tools: string[] = [], toolFolders?: ToolFolders): string {
  const own = (toolFolders?.folders ?? []).map((folder) => join(folder, "bin"));
  return [...new Set([...own, ...tools.map(dirname), ...SYSTEM_PATH])].join(":");
}

export const newUser = (): number => randomInt(2 ** 30, 2 ** 31 - 1);

/** What one kind of sandbox has of its own. */
export interface SandboxOptions {
  /** bubblewrap's arguments for the writable folders, and the one to start in. */
  mounts: string[];
  /** The folder that /tmp leads to. */
  scratch: string;
  toolFolders?: ToolFolders;
  user?: number;
  network?: boolean;
  /** It has a PTY to itself, which must stay its controlling terminal. */
  terminal?: boolean;
}

export const jobSandboxOptions = (diskBytes: number, library?: string): SandboxOptions => ({
  mounts: [
    ["--perms", "0777", "--size", String(diskBytes), "--tmpfs", JOB_FOLDER, "--chdir", JOB_FOLDER],
    library === undefined ? [] : ["--ro-bind", library, LIBRARY_FOLDER],
  ].flat(),
  scratch: JOB_FOLDER,
});

/** Adds what a project's own command expects of a machine: a /tmp apart from its files, and shared memory. */
export const withScratch = (options: SandboxOptions): SandboxOptions => ({
  ...options,
  mounts: [...options.mounts, ...smallDisk("/dev/shm")],
  scratch: `${JOB_FOLDER}/tmp`,
});

const smallDisk = (path: string) => ["--perms", "1777", "--size", String(256 * MiB), "--tmpfs", path];

/** The command that runs what follows it in a new sandbox, which can also use these programs. */
export function confinement({ program, dropsRoot }: Bubblewrap, tools: string[], options: SandboxOptions) {
  const { folders = [], interpreters = [] } = options.toolFolders ?? {};
  const programs = [...tools, ...interpreters];
  const prefixes = new Set(["/", "/usr", "/usr/local", ...programs.map((tool) => dirname(dirname(tool)))]);
  // Where a tool lives under /tmp, that cannot be a link.
  const isTmpTaken = [...prefixes, ...folders].some((path) => `${path}/`.startsWith("/tmp/"));
  const user = String(options.user ?? newUser());
  return [
    [program, "--die-with-parent", "--cap-drop", "ALL"],
    options.terminal ? [] : ["--new-session"],
    ["--unshare-ipc", "--unshare-pid", "--unshare-uts", "--unshare-cgroup-try"],
    options.network
      ? NETWORK_FILES.flatMap((path) => ["--dir", dirname(path), "--ro-bind-try", path, path])
      : ["--unshare-net"],
    dropsRoot
      ? ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
      : ["--unshare-user", "--disable-userns"],
    isTmpTaken ? smallDisk("/tmp") : ["--symlink", options.scratch, "/tmp"],
    ...[...prefixes].map(showPrefix),
    ...SYSTEM_FILES.map(show),
    ...folders.map((folder) => ["--dir", dirname(folder), "--ro-bind-try", folder, folder]),
    ["--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"],
    options.mounts,
    ["--remount-ro", "/", "--"],
    dropsRoot ? ["setpriv", "--reuid", user, "--regid", user, "--clear-groups", "--inh-caps=-all"] : [],
  ].flat();
}

/** How this bubblewrap can make a sandbox here, or its complaint. */
export async function probe(program: string): Promise<Bubblewrap | { problem: string }> {
  let problem = "";
  for (const dropsRoot of process.getuid?.() === 0 ? [true, false] : [false]) {
    const bubblewrap = { program, dropsRoot };
    const [, ...args] = confinement(bubblewrap, [], jobSandboxOptions(MiB));
    try {
      await promisify(execFile)(program, [...args, "bash", "-c", "hash tar timeout head cat"], {
        env: { PATH: searchPath() },
        timeout: 10 * SECOND,
      });
      return bubblewrap;
    } catch (error) {
      const complaint = error instanceof Error && "stderr" in error ? String(error.stderr) : "";
      problem = complaint.trim().split("\n")[0] || "it did not start";
    }
  }
  return { problem };
}

function showPrefix(prefix: string): string[] {
  if (!lstatSync(prefix, { throwIfNoEntry: false })) return [];
  const folders = readdirSync(prefix).filter((name) => TOOL_FOLDERS.test(name));
  return [...folders, ...(prefix === "/usr" ? [] : ["share/verilator", "share/yosys"])].flatMap((name) =>
    show(join(prefix, name)),
  );
}

function show(path: string): string[] {
  const entry = lstatSync(path, { throwIfNoEntry: false });
  if (!entry) return [];
  // bubblewrap would make the parent for its own user alone.
  const parent = ["--dir", dirname(path)];
  return [
    ...parent,
    ...(entry.isSymbolicLink() ? ["--symlink", readlinkSync(path)] : ["--ro-bind", path]),
    path,
  ];
}
