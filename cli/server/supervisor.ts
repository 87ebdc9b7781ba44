import { spawn } from "node:child_process";
import { errorCode, errorMessage } from "../base/errors.ts";
import { WORKER_BUNDLE } from "../base/installation.ts";
import { say } from "../base/terminal.ts";
import { StartOrder, type StartReport } from "./supervision.ts";
import { startWorkerd } from "./workerd.ts";

/** The process between `serve` and workerd. Miniflare stops workerd whenever this process exits. */
export async function superviseWorkerd(): Promise<void> {
  if (!process.connected) return;
  process.once("disconnect", () => process.exit());
  const order = StartOrder.parse(await new Promise((resolve) => process.once("message", resolve)));

  // Should this process too be killed outright, the shell's input closes, and it ends the whole group.
  spawn("/bin/sh", ["-c", "read -r _; kill -s KILL 0"], { stdio: ["pipe", "ignore", "ignore"] });

  const report: StartReport = await startWorkerd({ ...order, script: WORKER_BUNDLE, onLog: say }).then(
    ({ origin }) => ({ origin }),
    (error: unknown) => ({
      failure: errorMessage(error),
      portInUse: errorCode(error) === "ERR_ADDRESS_IN_USE",
    }),
  );
  process.send?.(report);
}
