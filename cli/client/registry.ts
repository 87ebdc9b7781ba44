// How the other commands find a running `bondpad serve`, whatever its port and data folder.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { sha256 } from "../../shared/base/hash.ts";
import { jsonFilesByAge, makePrivateFolder, readJson, stateFolder, writeJson } from "../base/storage.ts";

const LocalServer = z.object({
  pid: z.number(),
  url: z.string(),
  dataFolder: z.string(),
  projectId: z.nullable(z.string()),
});

export type LocalServer = z.infer<typeof LocalServer>;

const registry = (): string => join(stateFolder(), "servers");

/** Lists this process until it ends. */
export function registerServer(server: Omit<LocalServer, "pid">): void {
  const file = join(registry(), `${sha256(server.dataFolder)}.json`);
  makePrivateFolder(stateFolder());
  writeJson(file, { ...server, pid: process.pid });
  process.once("exit", () => rmSync(file, { force: true }));
}

/** The latest to start comes first. */
export function runningServers(): LocalServer[] {
  return jsonFilesByAge(registry())
    .flatMap((file) => readJson(file, LocalServer) ?? [])
    .filter(({ pid }) => isRunning(pid));
}

/** A server that was killed outright leaves its entry behind. */
function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
