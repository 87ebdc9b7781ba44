import { authorize, findServer } from "../client/find-server.ts";
import { HttpClient } from "../client/http.ts";
import { chooseProject, resolveFolder, type SyncOptions } from "../sync/pairing.ts";
import { pushFolder } from "../sync/push.ts";
import { conclude } from "../sync/report.ts";

export async function push(dir: string, options: SyncOptions): Promise<void> {
  const root = resolveFolder(dir);
  const client = new HttpClient(authorize(findServer(), "token"));
  const project = await chooseProject(client, root, {
    project: options.project,
    create: options.draft === undefined,
  });
  conclude("push", await pushFolder(client, root, project, options), options);
}
