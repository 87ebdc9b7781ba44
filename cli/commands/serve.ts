import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { isBeingRestored } from "../../shared/storage/database.ts";
import { type Address, LOOPBACK } from "../base/address.ts";
import { CliError, ServerError } from "../base/errors.ts";
import { defaultDataFolder, makePrivateFolder } from "../base/storage.ts";
import { type OutputOptions, print, printJson, say } from "../base/terminal.ts";
import { HttpClient } from "../client/http.ts";
import { registerServer } from "../client/registry.ts";
import { readLogin } from "../client/saved-login.ts";
import type { RunnerOptions } from "../runner/options.ts";
import type { Runner } from "../runner/runner.ts";
import { openToolFolders } from "../runner/sandbox/tool-folders.ts";
import { trustedProxies } from "../server/client-address.ts";
import { offerFolder, offerSample } from "../server/first-project.ts";
import { startLocalRunner } from "../server/local-runner.ts";
import { lockDataFolder } from "../server/lock.ts";
import { adoptOrganization, type Deployment, ensureOwner, type OwnerCredentials } from "../server/owner.ts";
import { type Proxy, startProxy } from "../server/proxy.ts";
import { finishRotation, retireSecret } from "../server/rotation.ts";
import { startSupervisedWorkerd } from "../server/supervision.ts";
import { ensureSecret, workerVariables } from "../server/variables.ts";
import { welcome } from "../server/welcome.ts";
import { resolveFolder } from "../sync/pairing.ts";

export interface ServeOptions extends Address, OutputOptions, RunnerOptions {
  data?: string;
  project?: string;
  trustProxy?: string;
  quiet?: boolean;
  approveNewTools?: boolean;
  organization?: string;
  rotateSecret?: boolean;
  history: boolean;
  runner: boolean;
}

export async function serve(dir: string | undefined, options: ServeOptions): Promise<void> {
  if (options.project && dir === undefined) throw new CliError("--project needs a folder to push. Name one.");
  const trusted = trustedProxies(options.trustProxy);
  const root = dir === undefined ? undefined : resolveFolder(dir);
  const toolFolders = openToolFolders(options.tools, { dataFolder: options.data });
  const dataFolder = claimDataFolder(options.data ?? defaultDataFolder(), root);
  if (options.rotateSecret) retireSecret(dataFolder);
  const secret = ensureSecret(dataFolder);
  const exposed = Boolean(options.host ?? options.publicUrl ?? options.trustProxy);

  const workerd = startSupervisedWorkerd({
    stateFolder: join(dataFolder, "state"),
    port: exposed ? 0 : options.port,
    variables: workerVariables(secret, dataFolder, options),
  });
  const interrupted = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  let proxy: Proxy | undefined;
  let runner: Runner | undefined;

  async function run(): Promise<never> {
    const origin = await workerd.ready;
    if (exposed) proxy = await startProxy(options.host ?? LOOPBACK, options.port, origin, trusted);
    const deployment = { url: proxy?.origin ?? origin, secret, dataFolder };
    try {
      await finishRotation(deployment);
      if (options.organization) await adoptOrganization(deployment, options.organization);
      const owner = await ensureOwner(deployment, options.approveNewTools);
      if (options.runner) runner = await startLocalRunner(deployment, owner.adminToken, options, toolFolders);
      await open(deployment, owner, root, options);
    } catch (error) {
      if (!(error instanceof ServerError && isBeingRestored(error.refusal))) throw error;
      // Finishing the restore needs a server.
      registerServer({ url: deployment.url, dataFolder, projectId: null });
      say("A restore was cut short. Run `bondpad admin restore FILE --replace`, then restart this server.");
    }
    await workerd.ended;
    throw new CliError("workerd stopped unexpectedly. The data is safe: start `bondpad serve` again.");
  }

  try {
    await Promise.race([run(), interrupted]);
  } finally {
    await runner?.stop();
    proxy?.stop();
    await workerd.stop();
  }
  // A push may have been interrupted, and must not keep the process alive.
  process.exit();
}

function claimDataFolder(folder: string, root: string | undefined): string {
  if (existsSync(folder) && realpathSync(folder) === root) {
    throw new CliError(
      `${folder} cannot be both the folder to push and the data folder. Give --data another.`,
    );
  }
  makePrivateFolder(folder);
  const dataFolder = realpathSync(folder);
  lockDataFolder(dataFolder);
  return dataFolder;
}

/** Readies a project, then tells the user and the other commands. */
async function open(
  deployment: Deployment,
  owner: OwnerCredentials,
  root: string | undefined,
  options: ServeOptions,
): Promise<void> {
  const { url, dataFolder } = deployment;
  const { token, adminToken, signInUrl, newTools } = owner;
  const client = new HttpClient({ url, token });
  const projectId = root ? await offerFolder(client, root, options) : await offerSample(client, dataFolder);

  registerServer({ url, dataFolder, projectId });
  const { publicUrl } = options;
  const cloneUrl = projectId && `${publicUrl ?? url}/git/${projectId}`;
  // A person reads the end of a long welcome, and a script stops reading at its JSON.
  if (newTools && options.json) say(newTools);
  if (options.quiet) say(`Bondpad is running at ${publicUrl ?? url}`);
  else if (options.json) printJson({ url, token, adminToken, projectId, signInUrl, publicUrl, cloneUrl });
  else print(welcome({ url: publicUrl ?? url, token, signInUrl, projectId, cloneUrl, dataFolder }));
  if (newTools && !options.json) say(`\n${newTools}`);
  const login = readLogin();
  if (login && login.url !== url && login.url !== publicUrl) {
    say(
      `You are logged in to ${login.url}, so other commands go there. Set BONDPAD_URL=${url}, or run \`bondpad logout\`.`,
    );
  }
}
