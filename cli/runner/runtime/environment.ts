// Where a runtime's files lie, and how a shell is confined to them.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { KiB } from "../../../shared/base/limits.ts";
import { type Bubblewrap, CLOSE_INHERITED, confinement, newUser, searchPath } from "../sandbox/bubblewrap.ts";
import type { Limits } from "../sandbox/sandbox.ts";
import { pythonEnvironment, type ToolFolders } from "../sandbox/tool-folders.ts";
import { Folder } from "./folder.ts";

export interface RuntimeSetup {
  /** Undefined runs shells unconfined. */
  bubblewrap: Bubblewrap | undefined;
  /** The real paths of the runner's tools, whose folders go on the shell's path. */
  tools: string[];
  toolFolders?: ToolFolders;
  limits: Limits;
  /** An open terminal's program and its arguments. */
  shell: string[];
  network: boolean;
  maxRuntimes: number;
}

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface Environment {
  folder: Folder;
  /** The shell's user, if it is not ours. */
  user: number | undefined;
  /** How many processes a sandbox has above the script that it runs. */
  depth: number;
  /** How to run a bash script there. A terminal keeps its Unix session, for job control. */
  launch(script: string, args: string[], terminal: boolean): Launch;
  /** Resolves if the place is lost. */
  lost: Promise<unknown>;
  wipe(): void;
}

const [WORKSPACE, SCRATCH] = ["/workspace", "/scratch"];

export async function createEnvironment({
  bubblewrap,
  tools,
  toolFolders,
  limits,
  network,
}: RuntimeSetup): Promise<Environment> {
  const base = mkdtempSync(join(tmpdir(), "bondpad-runtime-"));
  const disk = bubblewrap && (await mountDisk(bubblewrap, base, limits.diskBytes));
  const seenByUs = disk ? `/proc/${disk.pid}/root${base}` : base;
  const user = bubblewrap?.dropsRoot ? newUser() : undefined;
  for (const name of [WORKSPACE, SCRATCH, "/aside"]) {
    mkdirSync(seenByUs + name);
    if (user !== undefined) chownSync(seenByUs + name, user, user);
  }
  const folder = new Folder(seenByUs + WORKSPACE, `${seenByUs}/aside`, user);
  const scratch = disk ? SCRATCH : base + SCRATCH;
  const mounts = [WORKSPACE, SCRATCH].flatMap((name) => ["--bind", base + name, name]);
  const options = {
    mounts: [...mounts, "--bind", base + SCRATCH, "/dev/shm", "--chdir", WORKSPACE],
    scratch,
    toolFolders,
    user,
    network,
  };
  const [forCommands = [], forTerminals = []] = [false, true].map((terminal) =>
    disk ? [...disk.enter, ...confinement(bubblewrap, tools, { ...options, terminal })] : [],
  );
  const limited = `${CLOSE_INHERITED}\nulimit -c 0 -v ${limits.memoryBytes / KiB}${disk ? ` -u ${limits.processes}` : ""}`;

  return {
    folder,
    user,
    depth: disk ? 2 : 0,
    lost: disk?.ended ?? new Promise(() => {}),
    launch(script, words, terminal) {
      const bash = ["bash", "--norc", "-c", `${limited}\n${script}`, "bash", ...words];
      const [program = "", ...args] = [...(terminal ? forTerminals : forCommands), ...bash];
      const env = {
        PATH: searchPath(tools, toolFolders),
        ...pythonEnvironment(toolFolders),
        USER: "bondpad",
        HOME: scratch,
        TMPDIR: scratch,
        LANG: "C.UTF-8",
        TERM: terminal ? "xterm-256color" : "dumb",
      };
      return { program, args, cwd: disk ? "/" : base + WORKSPACE, env };
    },
    wipe() {
      folder.close();
      disk?.end();
      // Only root can empty a folder that a command has made read-only.
      if (!disk) spawnSync("chmod", ["-R", "u+rwx", base]);
      rmSync(base, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

/**
 * A file system in memory, of a fixed size, that only one idle process has mounted. Each shell's sandbox is made
 * from there. That process ends with the runner, however the runner ends, and the files go with it.
 */
async function mountDisk({ program, dropsRoot }: Bubblewrap, base: string, diskBytes: number) {
  const mount = ["--dev-bind", "/", "/", "--size", String(diskBytes), "--tmpfs", base];
  const holder = spawn(
    program,
    [...(dropsRoot ? [] : ["--unshare-user"]), ...mount, "bash", "-c", `${CLOSE_INHERITED}\necho $$; read`],
    {
      env: { PATH: searchPath() },
      stdio: ["pipe", "pipe", "ignore"],
      detached: true,
    },
  );
  const ended = once(holder, "close").catch(() => []);
  const said: unknown[] = await Promise.race([once(holder.stdout, "data"), ended.then(() => [])]);
  const pid = Number(String(said[0]));
  if (!pid) {
    rmSync(base, { recursive: true });
    throw new Error("bubblewrap could not mount the runtime's folder");
  }
  const asOwner = dropsRoot ? [] : ["--user", "--preserve-credentials"];
  const enter = ["nsenter", "--target", String(pid), "--mount", ...asOwner, "--"];
  return { pid, enter, ended, end: () => void holder.stdin.destroy() };
}
