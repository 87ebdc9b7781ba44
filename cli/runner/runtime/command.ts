// Runs one command to its end, and keeps the start and the end of its output.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Duplex } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { SECOND } from "../../../shared/base/limits.ts";
import { MAX_RUN_OUTPUT } from "../../../shared/runtime/protocol.ts";
import { FAILED_HALF_WAY, KILLED_CODES, KILLS, type Shell, SHORT_TIMEOUT } from "./activity.ts";
import type { Environment } from "./environment.ts";
import { Scrollback } from "./scrollback.ts";

/** The start gets the smaller share, since a failure is mostly explained at the end. */
const START_BYTES = MAX_RUN_OUTPUT / 3;

/**
 * The command arrives on standard input, so that no process list shows it. It gets a process group of its
 * own, which ends with it, and a true pipe, which a program can also open as /dev/stdout. What is left running
 * gets a moment to finish. Then the runner is told, on descriptor 3, and looks at it before it is killed.
 */
const SCRIPT = String.raw`
IFS= read -r -d '' command || exit
set -o pipefail
{
  set -m +o pipefail
  (set +m; eval "$command") </dev/null 2>&1 3>&- &
  trap 'kill -KILL -- -$!' TERM EXIT
  wait $!
  status=$?
  if kill -0 -- -$!; then read -t 0.1 -u 3; echo $! >&3; read -u 3; fi
  exit $status
} 2>/dev/null | cat
status=$?
if kill -0 -1 2>/dev/null; then echo >&3; read -u 3; fi
exit $status
`;

interface Bounds {
  timeoutSeconds: number;
  outputBytes: number;
  signal: AbortSignal;
}

export async function runCommand(
  environment: Environment,
  command: string,
  track: (pid: number) => Shell,
  { timeoutSeconds, outputBytes, signal }: Bounds,
) {
  const { program, args, cwd, env } = environment.launch(SCRIPT, [], false);
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ["pipe", "pipe", "pipe", "pipe"] });
  const [, , , control] = child.stdio;
  if (child.pid === undefined || !(control instanceof Duplex)) throw (await once(child, "error"))[0];
  const shell = track(child.pid);
  shell.kills = KILLS.test(command);
  const unseenDeadline = performance.now() + Number(SHORT_TIMEOUT.exec(command)?.[1] ?? Infinity) * SECOND;
  control
    .on("error", () => {})
    .on("data", (said: Buffer) => {
      shell.abandon(Number(String(said)) || undefined);
      control.write("\n");
    });
  let stoppedFor: "time" | "output" | "stop" | "access" | undefined;
  function stop(cause: typeof stoppedFor): void {
    stoppedFor ??= cause;
    shell.kill();
    control?.destroy();
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  }

  const [start, rest] = [new Scrollback(START_BYTES), new Scrollback(MAX_RUN_OUTPUT - START_BYTES)];
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (bytes: Buffer) => {
      if (FAILED_HALF_WAY.test(bytes.toString("latin1"))) shell.doubt();
      const room = START_BYTES - start.length;
      start.add(bytes.subarray(0, room));
      rest.add(bytes.subarray(room));
      if (start.length + rest.length > outputBytes) stop("output");
    });
  }
  child.stdin.on("error", () => {}).end(`${command}\0`);
  const timer = setTimeout(stop, timeoutSeconds * SECOND, "time");
  const onAbort = () => stop("stop");
  signal.addEventListener("abort", onAbort);
  await once(child, "close").finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", onAbort);
    if (KILLED_CODES.includes(child.exitCode ?? 137)) shell.expectKill();
    if (performance.now() >= unseenDeadline) shell.doubt();
    shell.ended();
  });

  if (shell.isDenied) stoppedFor = "access";
  const [first, last] = [start.read(0, Infinity), rest.read(0, Infinity)];
  const parts = last.start === 0 ? [Buffer.concat([first.bytes, last.bytes])] : [first.bytes, last.bytes];
  const [startText = "", endText = ""] = parts.map(plainText);
  return {
    stoppedFor,
    exitCode: stoppedFor ? null : child.exitCode,
    start: startText,
    end: endText,
    outputBytes: start.length + rest.length,
  };
}

const plainText = (bytes: Buffer) =>
  stripVTControlCharacters(bytes.toString())
    .replaceAll(/\r+\n?/g, "\n")
    .replaceAll(/[^\P{Cc}\n\t]/gu, "");
