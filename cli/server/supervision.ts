// workerd outlives a parent that is killed outright, and would keep the port and the databases. So `serve`
// starts it through a supervisor process (supervisor.ts), which notices that `serve` is gone and ends it.
import { fork } from "node:child_process";
import { once } from "node:events";
import * as z from "zod/mini";
import { listenFailure } from "../base/address.ts";
import { CliError } from "../base/errors.ts";
import { PROGRAM } from "../base/installation.ts";

export const StartOrder = z.object({
  stateFolder: z.string(),
  port: z.number(),
  variables: z.record(z.string(), z.string()),
});

const StartReport = z.union([
  z.object({ origin: z.string() }),
  z.object({ failure: z.string(), portInUse: z.boolean() }),
]);

export type StartReport = z.infer<typeof StartReport>;

export interface SupervisedWorkerd {
  /** Resolves to workerd's origin. */
  ready: Promise<string>;
  ended: Promise<unknown>;
  stop(): Promise<void>;
}

export function startSupervisedWorkerd(order: z.infer<typeof StartOrder>): SupervisedWorkerd {
  // Detached, it leads a process group of its own, which can be ended as one.
  const supervisor = fork(PROGRAM, ["supervise-workerd"], { detached: true, stdio: ["ignore", 2, 2, "ipc"] });
  const ended = once(supervisor, "exit");
  supervisor.send(order);

  async function awaitReport(): Promise<string> {
    const message = await Promise.race([
      new Promise((resolve) => supervisor.once("message", resolve)),
      ended,
    ]);
    const report = StartReport.safeParse(message).data;
    if (report && "origin" in report) return report.origin;
    if (report?.portInUse) throw listenFailure("EADDRINUSE", "127.0.0.1", order.port);
    throw new CliError(`workerd did not start. ${report?.failure ?? "Its last words are above."}`);
  }

  return {
    ready: awaitReport(),
    ended,
    async stop() {
      supervisor.kill("SIGTERM");
      await ended;
    },
  };
}
