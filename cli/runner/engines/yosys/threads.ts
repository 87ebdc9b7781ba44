import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import type { YosysRequest, YosysResult } from "./yosys-thread.ts";

/** Beside this file both in the sources and in the bundle, where the extension differs. */
const ENTRY = new URL(`./yosys-thread${extname(import.meta.filename)}`, import.meta.url);
/** A warm thread saves a second or more on each job, and holds some hundred megabytes. */
const IDLE_MILLISECONDS = 5 * 60_000;

const idle = new Map<Worker, NodeJS.Timeout>();

/** Runs a Yosys script. When `signal` aborts, the thread is terminated and this rejects. */
export async function runInThread(run: YosysRequest, signal: AbortSignal): Promise<YosysResult> {
  signal.throwIfAborted();
  const thread = takeThread();
  const { promise, resolve } = Promise.withResolvers<YosysResult>();
  const stop = () => resolve({ ending: "crashed", log: "", stdout: new Uint8Array(), outputs: new Map() });
  thread.on("message", resolve).on("exit", stop).postMessage(run);
  signal.addEventListener("abort", stop);
  const ran = await promise;
  signal.removeEventListener("abort", stop);
  thread.off("message", resolve).off("exit", stop);

  if (ran.ending === "crashed") await thread.terminate();
  else keep(thread);
  signal.throwIfAborted();
  return ran;
}

function takeThread(): Worker {
  for (const [thread, timer] of idle) {
    clearTimeout(timer);
    idle.delete(thread);
    thread.ref();
    return thread;
  }
  // The large stack is for deeply nested expressions, which the engine walks by recursion.
  const thread = new Worker(ENTRY, { env: {}, execArgv: [], resourceLimits: { stackSizeMb: 64 } });
  // An error is followed by the exit, which ends the run. Its text may quote a source, so it is not logged.
  return thread.on("error", () => {}).on("exit", () => idle.delete(thread));
}

function keep(thread: Worker): void {
  const retire = () => {
    idle.delete(thread);
    void thread.terminate();
  };
  thread.unref();
  idle.set(thread, setTimeout(retire, IDLE_MILLISECONDS).unref());
}
