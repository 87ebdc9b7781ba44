// Bundles the waveform viewer and the views in the chat into a module of strings, which the Worker imports as "#viewer".
// Wrangler runs this before every bundle, with whatever Node is on the path.
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { buildSync } from "esbuild";

const root = join(import.meta.dirname, "..");
const VIEWS = ["tests", "waves", "draft", "hierarchy"];

const { outputFiles, metafile } = buildSync({
  absWorkingDir: root,
  entryPoints: ["viewer/console.ts", "viewer/viewer.css", ...VIEWS.map((name) => `viewer/chat/${name}.tsx`)],
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  // The console's components make strings in the Worker, and DOM nodes here.
  tsconfigRaw: { compilerOptions: { jsx: "react-jsx", jsxImportSource: "hono/jsx/dom" } },
  metafile: true,
  write: false,
});

/** @param {string} name */
const textOf = (name) => outputFiles.find(({ path }) => basename(path) === name)?.text;

/**
 * Another bundle may be reading the file, so it is replaced in one step.
 * @param {string} name
 * @param {string} text
 */
function save(name, text) {
  const path = join(root, "dist", name);
  writeFileSync(`${path}.${process.pid}`, text);
  renameSync(`${path}.${process.pid}`, path);
}

const exported = {
  script: textOf("console.js"),
  styles: textOf("viewer.css"),
  chatScripts: Object.fromEntries(VIEWS.map((name) => [name, textOf(`${name}.js`)])),
};
mkdirSync(join(root, "dist"), { recursive: true });
save(
  "viewer.js",
  Object.entries(exported)
    .map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};\n`)
    .join(""),
);
save("viewer-meta.json", JSON.stringify(metafile));
