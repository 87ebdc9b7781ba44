// The runner that `serve` starts for its organization's pool.
import * as z from "zod/mini";
import { errorMessage } from "../base/errors.ts";
import { say } from "../base/terminal.ts";
import { readDataFile, updateDataFile } from "../client/data-file.ts";
import { HttpClient } from "../client/http.ts";
import { findEngines } from "../runner/engines/available.ts";
import { TokenRefused } from "../runner/link.ts";
import { type RunnerOptions, runtimeSetupFor } from "../runner/options.ts";
import { type Runner, startRunner } from "../runner/runner.ts";
import type { ToolFolders } from "../runner/sandbox/tool-folders.ts";
import { DEFAULT_SLOTS } from "../runner/slots.ts";
import type { Deployment } from "./owner.ts";

export async function startLocalRunner(
  { url, dataFolder }: Deployment,
  adminToken: string,
  options: RunnerOptions,
  toolFolders: ToolFolders,
): Promise<Runner> {
  const { engines, missing } = await findEngines(options.unsandboxed ?? false, {}, toolFolders);
  const runtimeSetup = await runtimeSetupFor(options, toolFolders);
  if (missing.length > 0)
    say(
      `Jobs run with ${engines.map(({ name }) => name).join(", ")}. \`bondpad doctor\` tells how to get the other engines.`,
    );

  async function connect(token: string): Promise<Runner> {
    const runner = startRunner(
      { url, token, tokenAdvice: "Restart `bondpad serve` to renew it." },
      engines,
      () => {},
      runtimeSetup,
      options.slots ?? DEFAULT_SLOTS,
    );
    await runner.online;
    runner.ended.catch((error: unknown) => say(`The local runner stopped. ${errorMessage(error)}`));
    return runner;
  }

  const { runnerToken } = readDataFile(dataFolder);
  try {
    if (runnerToken) return await connect(runnerToken);
  } catch (error) {
    if (!(error instanceof TokenRefused)) throw error;
  }
  const admin = new HttpClient({ url, token: adminToken });
  const { token } = await admin.post(
    "/admin/runners/create",
    { name: "bondpad serve", pool: true },
    z.object({ token: z.string() }),
  );
  updateDataFile(dataFolder, { runnerToken: token });
  return connect(token);
}
