import { dirname } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { outboundNetwork } from "./outbound.ts";

export interface WorkerdOptions {
  /** The bundled Worker's main module. */
  script: string;
  /** Where the Durable Objects keep their databases. */
  stateFolder: string;
  port: number;
  variables: Record<string, string>;
  onLog: (line: string) => void;
}

export interface Workerd {
  origin: string;
  stop(): Promise<void>;
}

/** Runs the Worker on workerd with the bindings of `wrangler.toml`. */
export async function startWorkerd(options: WorkerdOptions): Promise<Workerd> {
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      name: "bondpad",
      modules: [{ type: "ESModule", path: options.script }],
      modulesRoot: dirname(options.script),
      compatibilityDate: "2026-12-01",
      compatibilityFlags: ["nodejs_compat", "global_fetch_strictly_public"],
      durableObjects: {
        ORGANIZATION: { className: "Organization", useSQLite: true },
        DIRECTORY: { className: "Directory", useSQLite: true },
        WORKSPACE: { className: "Workspace", useSQLite: true },
      },
      bindings: options.variables,
      outboundService: { network: await outboundNetwork(options.variables.BONDPAD_ALLOWED_HOSTS) },
      resourcePersistencePath: options.stateFolder,
      // Miniflare trusts headers that a caller can forge, so its port must never leave this machine.
      host: "127.0.0.1",
      port: options.port,
      cf: false,
      handleStructuredLogs: ({ message }) => options.onLog(message),
    }),
  );
  const url = await miniflare.ready;
  return { origin: url.origin, stop: () => miniflare.dispose() };
}
