import { join } from "node:path";

// This code runs bundled, from dist/cli.
const root = join(import.meta.dirname, "..", "..");

export const PROGRAM = join(root, "dist", "cli", "main.js");
export const WORKER_BUNDLE = join(root, "dist", "worker", "index.js");
export const SAMPLE_DESIGN = join(root, "cli", "sample");
