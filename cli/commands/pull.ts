import { existsSync, mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { authorize, findServer } from "../client/find-server.ts";
import { HttpClient } from "../client/http.ts";
import { chooseProject, resolveFolder, type SyncOptions } from "../sync/pairing.ts";
import { pullFolder } from "../sync/pull.ts";
import { conclude } from "../sync/report.ts";

export async function pull(dir: string, options: SyncOptions): Promise<void> {
  const root = existsSync(dir) ? resolveFolder(dir) : resolve(dir);
  const client = new HttpClient(authorize(findServer(), "token"));
  const project = await chooseProject(client, root, { project: options.project, create: false });
  // Only now, so that a mistyped project leaves no empty folder behind.
  mkdirSync(root, { recursive: true });
  conclude("pull", await pullFolder(client, resolveFolder(root), project, options.force), options);
}
