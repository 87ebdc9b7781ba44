import { CliError } from "../base/errors.ts";
import { say } from "../base/terminal.ts";
import { findServer } from "../client/find-server.ts";
import { findEngines } from "../runner/engines/available.ts";
import { type RunnerOptions, runtimeSetupFor } from "../runner/options.ts";
import { startRunner } from "../runner/runner.ts";
import { openToolFolders } from "../runner/sandbox/tool-folders.ts";
import { DEFAULT_SLOTS } from "../runner/slots.ts";

export async function runner(options: RunnerOptions): Promise<void> {
  const { unsandboxed = false, slots = DEFAULT_SLOTS } = options;
  const token = process.env.BONDPAD_RUNNER_TOKEN?.trim();
  if (!token || /[^ -~]/.test(token)) {
    throw new CliError(
      "Set BONDPAD_RUNNER_TOKEN to a runner's token. `bondpad admin runners create name=NAME pool=true` makes one.",
    );
  }
  // Even without a sandbox, no job may inherit it.
  delete process.env.BONDPAD_RUNNER_TOKEN;
  const { url } = findServer();

  const toolFolders = openToolFolders(options.tools, { token });
  const { engines, missing } = await findEngines(unsandboxed, {}, toolFolders);
  say(`Engines: ${engines.map(({ name }) => name).join(", ")}`);
  say(`Jobs at once: ${slots}`);
  const runtimeSetup = await runtimeSetupFor(options, toolFolders);
  say(
    runtimeSetup
      ? "Terminals: yes"
      : "No terminals. They need Linux, the sandbox, and nsenter from util-linux.",
  );
  for (const { what, advice } of missing) say(`Missing ${what}. ${advice}`);
  if (unsandboxed) say("Without a sandbox, a project's code can do all that your account can.");

  const running = startRunner(
    { url, token, tokenAdvice: "Make a new one, and set BONDPAD_RUNNER_TOKEN." },
    engines,
    say,
    runtimeSetup,
    slots,
  );
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void running.stop());
  await Promise.all([running.online, running.ended]);
}
