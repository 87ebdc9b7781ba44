import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod/mini";
import { VERSION } from "../../shared/base/version.ts";
import { BackupProjects, FORMAT, Page, writeBackup } from "../backup/file.ts";
import { CliError } from "../base/errors.ts";
import { JsonObject } from "../base/json.ts";
import { count, type OutputOptions, print, printable, printJson, Progress, say } from "../base/terminal.ts";
import { readDataFile } from "../client/data-file.ts";
import { authorize, findServer, type Server } from "../client/find-server.ts";
import { HttpClient } from "../client/http.ts";

const Read = z.extend(Page, { next: z.nullable(JsonObject) });
const FirstRead = z.extend(Read, { name: z.string(), projects: BackupProjects });
const Organizations = z.object({ organizations: z.array(z.object({ organizationId: z.string() })) });

export async function backup(
  file: string,
  options: OutputOptions & { organization?: string; force?: boolean },
): Promise<void> {
  checkDestination(file, options.force);
  const server = findServer();
  const operator = new HttpClient(authorize(server, "secret"));
  const organizationId = options.organization ?? (await soleOrganization(server, operator));
  const createdAt = new Date().toISOString();
  const { name, projects, ...first } = await operator.post(
    "/admin/backup/read",
    { organizationId },
    FirstRead,
  );
  const progress = new Progress("Backing up", projects.length, "project");

  async function* pages(): AsyncGenerator<Page> {
    for (const project of [undefined, ...projects]) {
      const projectId = project?.projectId;
      const read = (after?: JsonObject) =>
        operator
          .post("/admin/backup/read", { organizationId, projectId, after }, Read)
          .catch((error: unknown) => {
            if (project) say(`The backup stopped at the project ${project.slug}, and wrote no file.`);
            throw error;
          });
      for (let page = project ? await read() : first; ; page = await read(page.next)) {
        const { schemaVersion, tables, damage } = page;
        yield { projectId, schemaVersion, tables, ...(damage?.length && { damage }) };
        if (!page.next) break;
      }
      if (project) progress.advance();
    }
  }

  const header = {
    bondpadBackup: FORMAT,
    version: VERSION,
    createdAt,
    organizationId,
    name,
    projects,
  } as const;
  const written = await writeBackup(file, header, pages()).finally(() => progress.end());
  if (options.json)
    printJson({ ...written, byteLength: statSync(written.file).size, organizationId, name, projects });
  else
    print(
      `Backed up ${printable(name)} with ${count(projects.length, "project")} to ${written.file}, and verified it.`,
    );
  if (written.file !== file) say(`${file} was left as it is.`);
  reportDamage(written.damage);
}

function checkDestination(file: string, force = false): void {
  if (!existsSync(dirname(file))) throw new CliError(`There is no folder ${dirname(file)}. Make it first.`);
  if (!existsSync(file)) return;
  if (!statSync(file).isFile())
    throw new CliError(`${file} exists, and is not a file. Name a file to write.`);
  if (!force) throw new CliError(`${file} exists. Name a new file, or add --force to replace an old backup.`);
}

export function reportDamage(damage: string[]): void {
  if (damage.length === 0) return;
  say(
    [
      "Some stored content is damaged, and was carried as it is. An earlier backup may have it whole.",
      ...damage,
    ].join("\n  "),
  );
  process.exitCode = 1;
}

async function soleOrganization({ local }: Server, operator: HttpClient): Promise<string> {
  const served = local && readDataFile(local.dataFolder).organizationId;
  if (served) return served;
  const { organizations } = await operator.post("/admin/organizations/list", {}, Organizations);
  const [only] = organizations;
  if (only && organizations.length === 1) return only.organizationId;
  throw new CliError(
    `This deployment has ${count(organizations.length, "organization")}. Name one with --organization; \`bondpad admin organizations list\` shows them.`,
  );
}
