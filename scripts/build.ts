import { rmSync } from "node:fs";
import { build } from "esbuild";
import { bundleWorker } from "./bundle-worker.ts";

rmSync("dist", { recursive: true, force: true });
bundleWorker("functions/index.ts", "dist/worker");

// Bundled and split, so that a command starts without loading the others or hundreds of small files.
await build({
  entryPoints: ["cli/main.ts"],
  outdir: "dist/cli",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  external: ["miniflare"],
  banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
  logLevel: "warning",
});
