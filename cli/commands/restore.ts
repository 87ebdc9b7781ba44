import { randomUUID } from "node:crypto";
import * as z from "zod/mini";
import { BackupProjects, type Contents, readBackup, verifyBackup } from "../backup/file.ts";
import { CliError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import {
  count,
  type OutputOptions,
  print,
  printable,
  printJson,
  Progress,
  say,
  table,
} from "../base/terminal.ts";
import { readDataFile, updateDataFile } from "../client/data-file.ts";
import { authorize, findServer, type Server } from "../client/find-server.ts";
import { HttpClient } from "../client/http.ts";
import { reportDamage } from "./backup.ts";

const RestoreCheck = z.object({ exists: z.boolean(), projects: BackupProjects });
const RestoredProject = z.object({
  generation: z.int(),
  ndaProtected: z.boolean(),
  damage: z.array(z.string()),
});
const Opened = z.object({
  organizationId: z.string(),
  adminToken: z.string(),
  signInUrl: z.string(),
  unreadableSecrets: z.int(),
  conflicts: z.array(z.string()),
});

export async function restore(
  file: string,
  options: OutputOptions & { replace?: boolean; dryRun?: boolean },
): Promise<void> {
  const server = findServer();
  const operator = new HttpClient(authorize(server, "secret"));
  const contents = await verifyBackup(file);
  const { organizationId, name, createdAt, projects } = contents.header;
  const [organizationVersion, ...versions] = [...contents.parts.values()].map((part) => part.schemaVersion);
  const asked = { organizationId, organizationVersion, workspaceVersion: Math.max(1, ...versions) };
  const target = await operator.post("/admin/restore/check", asked, RestoreCheck);

  const lost = target.projects.filter((present) => !contents.parts.has(present.projectId));
  const effect = target.exists
    ? `It replaces that organization at ${server.url}` +
      (lost.length > 0 ? `, and deletes ${lost.map(({ slug }) => slug).join(", ")}, which it lacks.` : ".")
    : `That organization is new to ${server.url}.`;
  const { damage } = contents;
  const state = damage.length > 0 ? `was made from damaged content (${damage.join("; ")})` : "is whole";
  const summary = `${file} ${state}. It holds ${printable(name)} with ${count(projects.length, "project")}, as of ${createdAt}. ${effect}`;
  if (options.dryRun)
    return options.json
      ? printJson({ ...contents.header, replaces: target.exists, deletes: lost, damage })
      : print(summary);
  if (target.exists && !options.replace) throw new CliError(`${summary} Add --replace to go ahead.`);

  const restored = await send(operator, file, contents).catch((error: unknown) => {
    say(
      "The restore was cut short. The organization may stay closed until you run it again, with --replace.",
    );
    throw error;
  });
  if (options.json) printJson(restored);
  else {
    print(`Restored ${printable(name)}. Every token, session and hook of it is revoked.`);
    for (const { slug, generation, ndaProtected } of restored.projects)
      print(`  ${slug}: generation ${generation}${ndaProtected ? ", NDA-protected" : ""}`);
    print(
      table([
        ["adminToken", restored.adminToken],
        ["signInUrl", restored.signInUrl],
      ]),
    );
  }
  advise(server, restored);
  reportDamage(
    restored.projects.flatMap(({ slug, damage }) => damage.map((finding) => `${slug}: ${finding}`)),
  );
}

async function send(operator: HttpClient, file: string, { header, parts }: Contents) {
  const ids = { organizationId: header.organizationId, restoreId: randomUUID() };
  const pages = parts.values().reduce((sum, part) => sum + part.pages, 0);
  const progress = new Progress("Restoring", pages, "page");
  const projects = [];
  let sent = 0;
  for await (const page of readBackup(file)) {
    if ("bondpadBackup" in page) continue;
    const { projectId, schemaVersion, tables } = page;
    const post = (name: string, args: JsonObject) =>
      operator.post(`/admin/restore/${name}`, { ...ids, projectId, ...args }, z.unknown());
    if (sent === 0) await post("begin", { schemaVersion });
    await post("write", { tables });
    progress.advance();
    if (++sent !== parts.get(projectId)?.pages) continue;

    sent = 0;
    const finished = await post("finish", { rowCount: parts.get(projectId)?.rows });
    const project = header.projects.find((each) => each.projectId === projectId);
    if (project) projects.push({ ...project, ...RestoredProject.parse(finished) });
  }
  progress.end();
  return { ...(await operator.post("/admin/restore/open", ids, Opened)), projects };
}

function advise(
  { local }: Server,
  { organizationId, adminToken, unreadableSecrets, conflicts }: z.infer<typeof Opened>,
) {
  for (const conflict of conflicts) say(conflict);
  if (unreadableSecrets > 0) {
    say(
      `This deployment's secret does not open ${count(unreadableSecrets, "stored secret")}. Give it the old one as BONDPAD_PREVIOUS_SECRET and run \`bondpad admin secrets rotate\`, or enter them again.`,
    );
  }
  if (!local) return;
  if (readDataFile(local.dataFolder).organizationId !== organizationId)
    return say(
      `To serve it in place of this machine's own, restart \`bondpad serve\` with --organization ${organizationId}.`,
    );
  updateDataFile(local.dataFolder, { adminToken });
  say("Restart `bondpad serve`, which then renews its token and its runner.");
}
