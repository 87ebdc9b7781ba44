// Bundles the waveform viewer into a module of two strings, which the Worker imports as "#viewer" and serves.
// Wrangler runs this before every bundle, with whatever Node is on the path.
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";

const root = join(import.meta.dirname, "..");

/** @param {string} entry */
function bundle(entry) {
  const entryPoints = [join(root, "viewer", entry)];
  const { outputFiles } = buildSync({ entryPoints, bundle: true, minify: true, format: "esm", write: false });
  return JSON.stringify(outputFiles[0]?.text);
}

const path = join(root, "dist", "viewer.js");
mkdirSync(join(root, "dist"), { recursive: true });
// Another bundle may be reading the file, so it is replaced in one step.
writeFileSync(
  `${path}.${process.pid}`,
  `export const script = ${bundle("console.ts")};\nexport const styles = ${bundle("viewer.css")};\n`,
);
renameSync(`${path}.${process.pid}`, path);
