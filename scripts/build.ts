import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { bundleWorker } from "./bundle-worker.ts";
import { thirdPartyNotices } from "./notices.ts";

rmSync("dist", { recursive: true, force: true });
bundleWorker("functions/index.ts", "dist/worker", ["--metafile"]);

// Bundled and split, so that a command starts without loading the others or hundreds of small files.
const { metafile } = await build({
  entryPoints: { main: "cli/main.ts", "yosys-thread": "cli/runner/engines/yosys/yosys-thread.ts" },
  outdir: "dist/cli",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  // Its main entry loads its parts in a way that a bundler cannot follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  // Only what cannot be bundled is a dependency, and is installed with Bondpad.
  external: Object.keys(manifest.dependencies),
  banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
  metafile: true,
  logLevel: "warning",
});

const others = ["dist/worker/bundle-meta.json", "dist/viewer-meta.json"].map((path): unknown =>
  JSON.parse(readFileSync(path, "utf8")),
);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", thirdPartyNotices([...others, metafile]));
