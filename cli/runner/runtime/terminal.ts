import { closeSync, constants, fchownSync, openSync, writeSync } from "node:fs";
import type { IPty } from "@lydell/node-pty";
import * as z from "zod/mini";
import { CallError } from "../../../shared/base/errors.ts";
import { KiB, MiB, SECOND } from "../../../shared/base/limits.ts";
import { Waiters } from "../../../shared/base/waiters.ts";
import { MAX_READ_BYTES } from "../../../shared/runtime/protocol.ts";
import { terminalClosed } from "../../../shared/runtime/terminals.ts";
import { errorCode } from "../../base/errors.ts";
import { FAILED_HALF_WAY, KILLED_CODES, KILLS, type Shell } from "./activity.ts";
import type { Environment } from "./environment.ts";
import { Scrollback } from "./scrollback.ts";

const KEPT_OUTPUT = MiB;
const MAX_UNREAD_INPUT = 64 * KiB;

/** node-pty has these properties on Linux, but its types do not declare them. */
const device = z.object({ fd: z.number(), ptsName: z.string() });

/**
 * Two things are told to the runner in the output, as sequences that no screen shows: that a line's program was
 * killed, and that the shell has exited and left programs behind, which the runner looks at before they end.
 */
const SCRIPT = String.raw`
PS1='$PWD \$ ' PROMPT_COMMAND='case $? in ${KILLED_CODES.join("|")}) printf "\e]7770;killed\a";; esac' "$@"
status=$?
if kill -0 -1 2>/dev/null; then printf '\e]7770;%d\a' $status; sleep 5; fi
exit $status
`;
// oxlint-disable-next-line no-control-regex
const MARKER = /\x1b\]7770;(killed|\d{1,3})\x07/g;
/** Readline turns bracketed paste on at a prompt, and off when it has a line. */
const PASTE_MODE = "\x1b[?2004";

/** One shell on a real PTY. */
export class Terminal {
  exitCode: number | undefined;
  readonly ended: Promise<number>;
  readonly shell: Shell;
  readonly #pty: IPty;
  readonly #master: number;
  readonly #output = new Scrollback(KEPT_OUTPUT);
  readonly #readers = new Waiters();
  #unread: Buffer = Buffer.alloc(0);
  #toldExitCode: number | undefined;

  static async open(
    environment: Environment,
    shell: string[],
    { cols, rows }: { cols: number; rows: number },
    track: (pid: number) => Shell,
  ): Promise<Terminal> {
    const { spawn } = await import("@lydell/node-pty");
    const { program, args, cwd, env } = environment.launch(SCRIPT, shell, true);
    // Latin-1 keeps every byte. As strings they are collected at once, where buffers would pile up to 64 MB.
    const pty = spawn(program, args, { cols, rows, cwd, env, encoding: "latin1" });
    return new Terminal(pty, environment.user, track(pty.pid));
  }

  private constructor(pty: IPty, user: number | undefined, shell: Shell) {
    this.shell = shell;
    const { fd, ptsName } = device.parse(pty);
    this.#pty = pty;
    this.#master = fd;
    // While this end stays open, the last of the output is not lost when the shell exits.
    const slave = openSync(ptsName, constants.O_RDWR | constants.O_NOCTTY);
    if (user !== undefined) fchownSync(slave, user, user);
    pty.onData((data) => {
      this.#output.add(Buffer.from(this.#readMarkers(data), "latin1"));
      this.#readers.wake();
    });
    this.ended = new Promise((resolve) => {
      pty.onExit(({ exitCode, signal }) => {
        closeSync(slave);
        this.exitCode = this.#toldExitCode ?? (signal ? 128 + signal : exitCode);
        if (KILLED_CODES.includes(this.exitCode)) shell.expectKill();
        shell.ended();
        resolve(this.exitCode);
        this.#readers.wake();
      });
    });
  }

  /** Gives the output without what is meant for the runner. */
  #readMarkers(data: string): string {
    const { shell } = this;
    const mode = data.lastIndexOf(PASTE_MODE);
    if (mode >= 0) shell.isAtPrompt = data[mode + PASTE_MODE.length] !== "l";
    if (FAILED_HALF_WAY.test(data)) shell.doubt();
    return data.replaceAll(MARKER, (_, told: string) => {
      if (told === "killed") shell.expectKill();
      else {
        this.#toldExitCode = Number(told);
        shell.exited();
      }
      return "";
    });
  }

  write(input: string): void {
    if (this.exitCode !== undefined) throw terminalClosed();
    if (this.#unread.length > MAX_UNREAD_INPUT)
      throw new CallError(
        "UNAVAILABLE",
        "The program in this terminal is not reading its input. Wait for it, or close the terminal.",
      );
    this.shell.kills = KILLS.test(input);
    if (input.includes("\x03") || this.shell.kills) this.shell.expectKill();
    const wasIdle = this.#unread.length === 0;
    this.#unread = Buffer.concat([this.#unread, Buffer.from(input)]);
    if (wasIdle) this.#flush();
  }

  /** The library's own write would spin, and stall the runner, for as long as the program does not read. */
  #flush(): void {
    if (this.exitCode !== undefined) return;
    try {
      this.#unread = this.#unread.subarray(writeSync(this.#master, this.#unread));
    } catch (error) {
      if (errorCode(error) !== "EAGAIN") return;
    }
    if (this.#unread.length > 0) setTimeout(() => this.#flush(), 10);
  }

  resize(cols: number, rows: number): void {
    if (this.exitCode !== undefined) throw terminalClosed();
    this.#pty.resize(cols, rows);
  }

  async read(position: number, waitSeconds: number) {
    await this.#readers.until(
      () => this.#output.length > position || this.exitCode !== undefined,
      waitSeconds * SECOND,
    );
    const { bytes, start, end } = this.#output.read(position, MAX_READ_BYTES);
    const hasMore = end < this.#output.length;
    return {
      bytes,
      position: end,
      hasMore,
      truncated: start > position,
      exitCode: hasMore ? undefined : this.exitCode,
    };
  }

  async close(): Promise<void> {
    this.shell.kill();
    await this.ended;
  }
}
