import { dirname } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { outboundNetwork } from "./outbound.ts";

const COMPATIBILITY_DATE = "2026-12-01";

export interface WorkerdOptions {
  /** The bundled Worker's main module. */
  script: string;
  /** Where the Durable Objects keep their databases. */
  stateFolder: string;
  port: number;
  variables: Record<string, string>;
  onLog: (line: string) => void;
  /** Opens a debugger's port on loopback, for measuring. */
  inspectorPort?: number;
}

export interface Workerd {
  origin: string;
  inspectorUrl(): Promise<URL>;
  stop(): Promise<void>;
}

/** Runs the Worker on workerd with the bindings of `wrangler.toml`. */
export async function startWorkerd(options: WorkerdOptions): Promise<Workerd> {
  const gateway = {
    name: "bondpad",
    modules: [{ type: "ESModule" as const, path: options.script }],
    modulesRoot: dirname(options.script),
    compatibilityDate: COMPATIBILITY_DATE,
    compatibilityFlags: ["nodejs_compat", "global_fetch_strictly_public"],
    durableObjects: {
      ORGANIZATION: { className: "Organization", useSQLite: true },
      WORKSPACE: { className: "Workspace", useSQLite: true },
      DIRECTORY: { className: "Directory", useSQLite: true },
    },
    bindings: { BONDPAD_LOG: "buffered", ...options.variables },
    outboundService: "outbound",
  };
  // Miniflare's own network reaches this machine too, and it takes a narrower one only as a binding.
  const outbound = {
    name: "outbound",
    modules: true,
    script: 'export default { fetch: (request, env) => env.NETWORK.fetch(request, { redirect: "manual" }) };',
    compatibilityDate: COMPATIBILITY_DATE,
    serviceBindings: { NETWORK: { network: await outboundNetwork(options.variables.BONDPAD_ALLOWED_HOSTS) } },
  };
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      workers: [gateway, outbound],
      resourcePersistencePath: options.stateFolder,
      // Miniflare trusts headers that a caller can forge, so its port must never leave this machine.
      host: "127.0.0.1",
      port: options.port,
      inspectorPort: options.inspectorPort,
      cf: false,
      // workerd begins with NOSENTRY the messages that report no fault, such as an alarm that was moved as it rang.
      handleStructuredLogs: ({ message }) => {
        if (!message.startsWith("NOSENTRY")) for (const line of message.split("\n")) options.onLog(line);
      },
    }),
  );
  const url = await miniflare.ready;
  return {
    origin: url.origin,
    inspectorUrl: () => miniflare.getInspectorURL(),
    stop: () => miniflare.dispose(),
  };
}
