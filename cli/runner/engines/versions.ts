// Tells when the programs that decide a job's result have been replaced.
import { stat } from "node:fs/promises";
import { sha256 } from "../../../shared/base/hash.ts";

export async function stampOf(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  return `${path} ${stats?.size} ${stats?.ctimeMs}`;
}

/** Bondpad's own code judges a job too. What counts is the copy that this process has loaded. */
const ownCode = stampOf(import.meta.filename);

export async function versionOf(programs: string[]): Promise<string> {
  return sha256((await Promise.all([ownCode, ...programs.map(stampOf)])).join("\n")).slice(0, 32);
}
