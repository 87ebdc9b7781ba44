// A checkout and a project, with push and pull run in this process, which is quick enough for many steps.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { HttpClient } from "../../../cli/client/http.ts";
import { getProject } from "../../../cli/client/projects.ts";
import { pullFolder } from "../../../cli/sync/pull.ts";
import { pushFolder } from "../../../cli/sync/push.ts";
import { newProject } from "../../support/gateway.ts";
import { newCheckout, remoteUrl, worked } from "../../support/git.ts";

export async function movingPair(files, folder = "") {
  const [project, checkout] = [await newProject(), newCheckout()];
  checkout.commit(files);
  checkout.git("remote", "add", "origin", remoteUrl(project));
  const pair = await pairOf(project, checkout, folder);
  await pair.push();
  return pair;
}

export async function pairOf(project, checkout, folder = "") {
  const { origin, owner } = project.organization;
  const client = new HttpClient({ url: origin, token: owner.token });
  const [root, known] = [
    realpathSync(join(checkout.folder, folder)),
    await getProject(client, project.projectId),
  ];
  return {
    project,
    checkout,
    root,
    client,
    push: (options = {}) => pushFolder(client, root, known, options),
    pull: (force) => pullFolder(client, root, known, force),
    gitPull: async (...flags) =>
      worked(await checkout.talk("pull", "--no-edit", "--no-rebase", ...flags, "origin", "main")),
    ours: (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), "utf8") : null),
    theirs: async (path) => (await project.call("workspace.files.read", { path })).content ?? null,
  };
}
