// A place to run project code: its own files, read-only tools, and nothing else of this machine.
import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Duplex, Writable } from "node:stream";
import { packTar } from "modern-tar";
import { GiB, KiB, MiB, SECOND } from "../../../shared/base/limits.ts";
import { batcher, withoutReadAhead } from "./batching.ts";
import {
  type Bubblewrap,
  confinement,
  JOB_FOLDER,
  jobSandboxOptions,
  searchPath,
  withScratch,
} from "./bubblewrap.ts";
import { DRIVER } from "./driver.ts";
import type { ToolFolders } from "./tool-folders.ts";

/** `memoryBytes` is for each process, and `outputBytes` for each command. */
export const LIMITS = { memoryBytes: 4 * GiB, processes: 128, outputBytes: 256 * MiB, diskBytes: GiB };
export type Limits = typeof LIMITS;

/** A file, a link, or with neither a folder. */
export interface SandboxEntry {
  path: string;
  bytes?: Uint8Array;
  executable?: boolean;
  link?: string;
  /** When a file was last changed, in milliseconds. It counts only with `forCommand`. */
  time?: number;
}

export interface Setup {
  /** Undefined runs the code unconfined, in a temporary folder. */
  bubblewrap: Bubblewrap | undefined;
  /** The real paths of the programs that the commands need. */
  tools: string[];
  /** A folder to show read-only, as `LIBRARY_FOLDER`. */
  library?: string;
  limits?: Partial<Limits>;
  toolFolders?: ToolFolders;
  /** For a project's own command: files keep their times, and /tmp leads to the entry `tmp`. */
  forCommand?: boolean;
}

export interface RunOptions {
  seconds: number;
  onOutput: (chunk: Buffer) => void;
  /** Relative to the sandbox's own folder. */
  folder?: string;
  fileBytes?: number;
}

/** An exit status, or why there is none. After "output" and "lost", the sandbox is gone. */
export type Ending = number | "time" | "output" | "lost";

/** How long past its time a command may take to end before the whole sandbox is ended. */
const GRACE = 3 * SECOND;
const STATUS_LENGTH = 3;

export class Sandbox {
  /** The sandbox's own folder, as its commands name it. */
  readonly root: string;
  readonly limits: Limits;
  readonly #confined: boolean;
  readonly #mark = randomUUID();
  readonly #child: ChildProcess;
  readonly #closed: Promise<"lost">;
  readonly #signal: AbortSignal;

  /** Once `signal` aborts, the sandbox ends and every call on it rejects. */
  static async open(setup: Setup, entries: SandboxEntry[], signal: AbortSignal): Promise<Sandbox> {
    const archive = await pack(entries);
    signal.throwIfAborted();
    const sandbox = new Sandbox(setup, signal);
    try {
      sandbox.#input(3)?.end(archive);
      const ending = await sandbox.#answer(60, () => {});
      if (ending !== 0) throw new Error("The sandbox did not start, or the job's files do not fit into it.");
      return sandbox;
    } catch (error) {
      await sandbox.close();
      throw error;
    }
  }

  private constructor(
    { bubblewrap, tools, library, limits, toolFolders, forCommand }: Setup,
    signal: AbortSignal,
  ) {
    this.limits = { ...LIMITS, ...limits };
    this.#signal = signal;
    this.#confined = bubblewrap !== undefined;
    this.root = bubblewrap ? JOB_FOLDER : mkdtempSync(join(tmpdir(), "bondpad-job-"));
    const { memoryBytes, processes, diskBytes } = this.limits;
    const options = { ...jobSandboxOptions(diskBytes, library), toolFolders };
    const [program = "", ...args] = [
      bubblewrap ? confinement(bubblewrap, tools, forCommand ? withScratch(options) : options) : [],
      ["bash", "--norc", "-c", DRIVER, "sandbox"],
      [
        this.#mark,
        String(memoryBytes / KiB),
        bubblewrap ? String(processes) : "",
        forCommand ? "" : "--touch",
      ],
    ].flat();
    this.#child = withoutReadAhead(() =>
      spawn(program, args, {
        cwd: bubblewrap ? "/" : this.root,
        env: { PATH: searchPath(tools, toolFolders), LC_ALL: "C" },
        stdio: ["pipe", "pipe", "ignore", "pipe", "pipe"],
        detached: true,
      }),
    );
    // A failure to start, or to write, shows as the process's end.
    for (const source of [this.#child, ...this.#child.stdio]) source?.on("error", () => {});
    this.#closed = new Promise((resolve) => this.#child.once("close", () => resolve("lost")));
    signal.addEventListener("abort", this.#stop);
  }

  /** Runs a program, with no shell between. Standard output and standard error arrive as one stream. */
  async run(command: string[], { seconds, onOutput, folder = ".", fileBytes }: RunOptions): Promise<Ending> {
    const fileLimit = Math.ceil((fileBytes ?? this.limits.diskBytes) / KiB);
    const allowed = Math.max(seconds, 0.01);
    const words = [`${this.root}/${folder}`, String(fileLimit), allowed.toFixed(3), ...command];
    if (words.some((word) => word.includes("\0"))) throw new Error("A command cannot hold a NUL character.");
    const deadline = performance.now() + allowed * SECOND - 1;
    this.#input(0)?.write(`${words.length}\0${words.join("\0")}\0`);
    const ending = await this.#answer(allowed, onOutput);
    return ending !== 0 && performance.now() >= deadline ? "time" : ending;
  }

  /** A part of a plain file. It is read from within, so no link can lead out of the sandbox. */
  async read(path: string, maxBytes: number, offset = 0): Promise<Buffer | undefined> {
    const chunks: Buffer[] = [];
    const part = offset > 0 ? 'tail -c "+$3" <"$1" 2>/dev/null | head -c "$2"' : 'exec head -c "$2" <"$1"';
    const script = `[ -f "$1" ] && [ ! -L "$1" ] && ${part}`;
    const command = ["sh", "-c", script, "read", path, String(maxBytes), String(offset + 1)];
    const ending = await this.run(command, { seconds: 10, onOutput: (chunk) => chunks.push(chunk) });
    return ending === 0 ? Buffer.concat(chunks) : undefined;
  }

  /**
   * As `read`, while a command runs. A file that is not there is empty. It gives undefined once `until` aborts,
   * or if the answer is too long, and must then not be called again.
   */
  async peek(
    path: string,
    offset: number,
    maxBytes: number,
    until: AbortSignal,
  ): Promise<Buffer | undefined> {
    const channel = this.#child.stdio[4];
    if (!(channel instanceof Duplex) || path.includes("\0") || until.aborted) return undefined;
    const answer = Buffer.allocUnsafe(maxBytes + this.#mark.length);
    const { promise, resolve } = Promise.withResolvers<Buffer | undefined>();
    const giveUp = () => resolve(undefined);
    let length = 0;
    const receive = (chunk: Buffer) => {
      if (length + chunk.length > answer.length) return giveUp();
      length += chunk.copy(answer, length);
      const end = Math.max(length - this.#mark.length, 0);
      if (answer.toString("latin1", end, length) === this.#mark)
        resolve(Buffer.from(answer.subarray(0, end)));
    };
    until.addEventListener("abort", giveUp);
    channel.on("data", receive).write(`${path}\0${offset + 1}\0${maxBytes}\0`);
    const part = await promise;
    channel.off("data", receive);
    until.removeEventListener("abort", giveUp);
    return part;
  }

  async close(): Promise<void> {
    this.#signal.removeEventListener("abort", this.#stop);
    this.#stop();
    await this.#closed;
    if (!this.#confined) rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }

  async #answer(seconds: number, onOutput: RunOptions["onOutput"]): Promise<Ending> {
    const { promise, resolve } = Promise.withResolvers<Ending>();
    const stopFor = (reason: Ending) => {
      resolve(reason);
      this.#stop();
    };
    // The last bytes are held back, since they may be the mark.
    let held = Buffer.alloc(0);
    let total = 0;
    const batch = batcher(this.#child.stdout);
    const receive = (chunk: Buffer) => {
      batch(chunk);
      const bytes = Buffer.concat([held, chunk]);
      const cut = Math.max(0, bytes.length - this.#mark.length - STATUS_LENGTH);
      held = bytes.subarray(cut);
      onOutput(bytes.subarray(0, cut));
      total += cut;
      const end = held.toString("latin1");
      if (total > this.limits.outputBytes) stopFor("output");
      else if (held.length === this.#mark.length + STATUS_LENGTH && end.startsWith(this.#mark)) {
        resolve(Number(end.slice(-STATUS_LENGTH)));
      }
    };
    const timer = setTimeout(stopFor, seconds * SECOND + GRACE, "time");
    this.#child.stdout?.on("data", receive);
    const ending = await Promise.race([promise, this.#closed]);
    this.#child.stdout?.off("data", receive);
    clearTimeout(timer);
    this.#signal.throwIfAborted();
    if (typeof ending !== "number") onOutput(held);
    return ending;
  }

  #input(descriptor: 0 | 3 | 4): Writable | undefined {
    const stream = this.#child.stdio[descriptor];
    return stream instanceof Writable ? stream : undefined;
  }

  readonly #stop = (): void => {
    if (this.#confined) this.#child.kill("SIGKILL");
    for (const descriptor of [0, 3, 4] as const) this.#input(descriptor)?.end();
    if (!this.#confined) this.#child.stdout?.destroy();
  };
}

function pack(entries: SandboxEntry[]): Promise<Uint8Array> {
  return packTar(
    entries.map(({ path: name, bytes, executable, link, time }) => {
      const mtime = new Date(time ?? Date.now());
      if (bytes)
        return { header: { name, size: bytes.length, mode: executable ? 0o755 : 0o644, mtime }, body: bytes };
      if (link) return { header: { name, size: 0, type: "symlink", linkname: link } };
      return { header: { name: `${name}/`, size: 0, type: "directory" } };
    }),
  );
}
