import { setTimeout as sleep } from "node:timers/promises";
import { CallError } from "../../../shared/base/errors.ts";
import { formatBytes, SECOND } from "../../../shared/base/limits.ts";
import { type Handlers, Peer } from "../../../shared/runtime/peer.ts";
import { GATEWAY_METHODS, RUNNER_METHODS, type ShellAuthor } from "../../../shared/runtime/protocol.ts";
import { terminalClosed } from "../../../shared/runtime/terminals.ts";
import { Activity, Shell } from "./activity.ts";
import { runCommand } from "./command.ts";
import type { Environment, RuntimeSetup } from "./environment.ts";
import { FolderLost } from "./folder.ts";
import { Gateway, REPLY_TIMEOUT } from "./gateway.ts";
import { Sync } from "./sync.ts";
import { Terminal } from "./terminal.ts";

const MAX_COMMANDS = 8;
/** How soon a change is synced, and how often running programs and their users' access are checked. */
const POLL_INTERVAL = SECOND / 2;
/** A write through a memory map or a hard link makes no event, so now and then every file is looked at. */
const FULL_SCAN_INTERVAL = 30 * SECOND;

const unavailable = (message: string) => new CallError("UNAVAILABLE", message);

/** One project's runtime on this runner: its folder, and the shells in it. */
export class HostedRuntime {
  readonly peer: Peer<typeof RUNNER_METHODS, typeof GATEWAY_METHODS>;
  /** When it was stopped, if it only keeps its build output now. */
  stoppedAt: number | undefined;
  readonly #environment: Environment;
  readonly #setup: RuntimeSetup;
  readonly #sync: Sync;
  readonly #gateway: Gateway;
  readonly #activity: Activity;
  readonly #terminals = new Map<string, Terminal>();
  /** The calls that start a shell, until they are answered. */
  readonly #calls = new Set<Promise<unknown>>();
  readonly #fullScanTimer: NodeJS.Timeout;
  #stopping = new AbortController();
  #commands = 0;
  #saving: NodeJS.Timeout | undefined;
  #hasChanged = false;
  #filled = false;
  #ended = false;

  constructor(environment: Environment, setup: RuntimeSetup, send: (text: string) => void) {
    this.#environment = environment;
    this.#setup = setup;
    this.peer = new Peer(RUNNER_METHODS, this.#handlers(), GATEWAY_METHODS, send);
    this.#gateway = new Gateway(this.peer);
    this.#activity = new Activity(environment.folder.device(), environment.depth);
    this.#sync = new Sync(environment.folder, this.#gateway, this.#activity, () => this.#pollSoon());
    this.#fullScanTimer = setInterval(
      () => this.#anyTerminal() && this.#saveQuietly(true),
      FULL_SCAN_INTERVAL,
    );
    void environment.lost.then(() => this.fail("Its folder on the runner was lost."));
  }

  /** Called on each connection. The first call fills the folder, and a later one catches up. */
  async connected(): Promise<void> {
    try {
      await this.#syncFolder(Infinity);
      if (!this.#filled && this.#sync.isShortOfRoom())
        return await this.fail(
          `The project does not fit into its runner's ${formatBytes(this.#setup.limits.diskBytes)} for a runtime.`,
        );
      this.#filled = true;
      await this.peer.call("ready", {}, REPLY_TIMEOUT);
    } catch {
      // The connection is gone again, and the next one tries anew.
    }
  }

  async fail(reason: string): Promise<void> {
    if (!this.#ended) await this.peer.call("fail", { reason }, 2 * SECOND).catch(() => {});
  }

  /** Ends every shell, and saves what they changed. */
  async stop(): Promise<void> {
    await this.#endShells();
    await this.#syncFolder(0, true);
    this.stoppedAt = Date.now();
  }

  async wipe(): Promise<void> {
    this.#ended = true;
    clearInterval(this.#fullScanTimer);
    clearTimeout(this.#saving);
    this.peer.hangUp();
    await this.#endShells();
    await this.#sync.close();
    this.#environment.wipe();
  }

  #handlers(): Handlers<typeof RUNNER_METHODS> {
    const done = async (work: unknown) => (await work, {});
    return {
      keepOnly: ({ terminalIds, running }) => {
        if (running) this.stoppedAt = undefined;
        for (const [id, terminal] of this.#terminals)
          if (!terminalIds.includes(id)) void terminal.close().then(() => this.#terminals.delete(id));
        return { checksAccess: true };
      },
      stop: () => this.stop().then(() => this.#sync.ignored()),
      open: ({ latest, terminalId, author, ...size }) =>
        done(this.#start(latest, () => this.#open(terminalId, size, author))),
      write: async ({ latest, terminalId, input, author }) => {
        await this.#beforeInput(latest);
        const terminal = this.#terminal(terminalId);
        if (author) terminal.shell.authors = [author, ...terminal.shell.authors.slice(-1)];
        terminal.write(input);
        this.#pollSoon();
        return {};
      },
      resize: ({ terminalId, cols, rows }) => done(this.#terminal(terminalId).resize(cols, rows)),
      read: async ({ terminalId, position, waitSeconds }) => {
        const terminal = this.#terminal(terminalId);
        const { bytes, ...page } = await terminal.read(position, waitSeconds);
        // Whoever has read that a command is done finds its files saved.
        if (bytes.length > 0 || page.exitCode !== undefined) await this.#syncFolder(0);
        for (let turn = 0; turn < 10 && this.#sync.isWaiting() && terminal.shell.isNearPrompt; turn++)
          await sleep(20).then(() => this.#syncFolder(0));
        return { ...page, content: bytes.toString("base64"), notices: this.#limitsMet(bytes.toString()) };
      },
      run: ({ latest, command, timeoutSeconds, author }) =>
        this.#start(latest, (signal) => this.#run(command, timeoutSeconds, author, signal)),
    };
  }

  /** A stop waits for this, so that no shell begins after it and no answer comes too late. */
  #start<T>(latest: number, begin: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { signal } = this.#stopping;
    const call = this.#beforeInput(latest).then(() => {
      if (signal.aborted)
        throw unavailable("The runtime was stopped, so nothing was run. See runtime.status.");
      return begin(signal);
    });
    this.#calls.add(call);
    return call.finally(() => this.#calls.delete(call));
  }

  #tracker(kind: "command" | "terminal", author: ShellAuthor | undefined) {
    return (pid: number) => {
      this.#pollSoon();
      return new Shell(this.#activity, pid, kind, author);
    };
  }

  async #open(terminalId: string, size: { cols: number; rows: number }, author: ShellAuthor | undefined) {
    const terminal = await Terminal.open(
      this.#environment,
      this.#setup.shell,
      size,
      this.#tracker("terminal", author),
    );
    this.#terminals.set(terminalId, terminal);
    void terminal.ended.then(async (exitCode) => {
      this.#saveQuietly(true);
      await this.peer.call("exited", { terminalId, exitCode }, REPLY_TIMEOUT).catch(() => {});
    });
  }

  async #run(command: string, timeoutSeconds: number, author: ShellAuthor | undefined, signal: AbortSignal) {
    const { outputBytes } = this.#setup.limits;
    if (this.#commands >= MAX_COMMANDS)
      throw unavailable(`${MAX_COMMANDS} commands are running in this project. Wait for one to end.`);
    return this.#sync.observe(async () => {
      this.#commands++;
      const running = runCommand(this.#environment, command, this.#tracker("command", author), {
        timeoutSeconds,
        outputBytes,
        signal,
      });
      const { stoppedFor, ...ended } = await running.finally(() => this.#commands--);
      await this.#syncFolder(0, stoppedFor === "access").catch(() => {
        throw new CallError(
          "UNAVAILABLE",
          "The command ran, and what it changed is not saved yet.",
          undefined,
          "maybe",
        );
      });
      const why = {
        time: `It was ended after ${timeoutSeconds} seconds. Open a terminal for longer work.`,
        output: `It was ended for printing over ${formatBytes(outputBytes)}. Send its output to a file.`,
        stop: "It was ended because the runtime stopped.",
        access: "It was ended because its user lost access, and what it had not saved is taken back.",
      };
      return {
        ...ended,
        timedOut: stoppedFor === "time",
        notices: [...(stoppedFor ? [why[stoppedFor]] : []), ...this.#limitsMet(ended.start + ended.end)],
      };
    });
  }

  /** The kernel refuses in its own words, which do not say that the limit is Bondpad's. */
  #limitsMet(output: string): string[] {
    const { diskBytes, processes } = this.#setup.limits;
    if (!this.#setup.bubblewrap || this.#ended) return [];
    const full = output.includes("No space left on device") || this.#environment.folder.isFull();
    return [
      full && `The runtime's ${formatBytes(diskBytes)} of disk are full. Delete some build output.`,
      /fork.*Resource temporarily unavailable|Cannot fork/i.test(output) &&
        `The sandbox allows ${processes} processes. Start fewer at once.`,
    ].filter((notice) => notice !== false);
  }

  async #beforeInput(latest: number): Promise<void> {
    this.stoppedAt = undefined;
    // Shells whose users have lost access end first, so that they have no part in what this input changes.
    await this.#checkAccess()
      .then((anyEnded) => this.#syncFolder(latest, anyEnded))
      .catch(() => {
        throw unavailable(
          "The runtime's folder could not be brought up to date, so nothing was run. Try again.",
        );
      });
  }

  async #syncFolder(latest: number, thorough = false): Promise<void> {
    if (this.#ended) throw terminalClosed();
    this.#environment.folder.unlock();
    await this.#sync.run(latest, { thorough }).catch(async (error: unknown) => {
      if (error instanceof FolderLost) await this.fail("Its folder on the runner was removed.");
      throw error;
    });
    if (this.#ended) throw terminalClosed();
  }

  #checkAccess(): Promise<boolean> {
    return this.#gateway.checkAccess([...new Set(this.#activity.live().map(({ shell }) => shell))]);
  }

  /** Schedules a poll after a change or an input. Polling goes on for as long as any program runs. */
  #pollSoon(): void {
    this.#hasChanged = true;
    if (this.#saving || this.#ended) return;
    this.#saving = setTimeout(() => void this.#poll(), POLL_INTERVAL);
  }

  async #poll(): Promise<void> {
    this.#hasChanged = false;
    const anyEnded = await this.#checkAccess().catch(() => false);
    if (this.#activity.shells.size > 0 || anyEnded) await this.#syncFolder(0, anyEnded).catch(() => {});
    this.#saving = undefined;
    if (this.#activity.live().length > 0 || this.#hasChanged) this.#pollSoon();
  }

  /** What fails here is found again by the next sync. */
  #saveQuietly(thorough: boolean): void {
    this.#syncFolder(0, thorough).catch(() => {});
  }

  #terminal(terminalId: string): Terminal {
    const terminal = this.#terminals.get(terminalId);
    if (!terminal) throw terminalClosed();
    return terminal;
  }

  #anyTerminal(): boolean {
    return this.#terminals.values().some(({ exitCode }) => exitCode === undefined);
  }

  async #endShells(): Promise<void> {
    this.#stopping.abort();
    this.#stopping = new AbortController();
    await Promise.allSettled(this.#calls);
    await Promise.allSettled(this.#terminals.values().map((terminal) => terminal.close()));
    this.#terminals.clear();
  }
}
