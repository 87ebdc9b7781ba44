import { z } from "zod";
import { invalidArgument } from "../base/errors.ts";
import { misconfigured } from "../base/variables.ts";
import type { Env } from "../call/env.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import { provider, variablesOf } from "./hosts.ts";

export const executionMode = z.enum(["local", "cloud", "altifigence_cloud"]);

const source = z.object({ provider, remoteUrl: z.string(), branch: z.string().nullable(), executionMode });
export const sourceFields = { source: source.nullable(), executionMode };

type Source = z.output<typeof source>;

/** Where each project's repository lives, and where its jobs run. */
export class ProjectSources extends Tables {
  readonly #env: Env;

  constructor(database: Database, env: Env) {
    super(database);
    this.#env = env;
  }

  get(projectId: string) {
    const { mode } = this.database.one<{ mode: Source["executionMode"] }>(
      "SELECT execution_mode AS mode FROM projects WHERE id = ?",
      projectId,
    );
    const stored = this.database.find<Omit<Source, "executionMode">>(
      "SELECT provider, remote_url AS remoteUrl, branch FROM project_sources WHERE project_id = ?",
      projectId,
    );
    return { source: stored ? { ...stored, executionMode: mode } : null, executionMode: mode };
  }

  set(projectId: string, next: Source) {
    const remoteUrl = this.#checkedRemote(next);
    this.database.replace("project_sources", projectId, next.provider, remoteUrl, next.branch);
    this.database.run("UPDATE projects SET execution_mode = ? WHERE id = ?", next.executionMode, projectId);
    return this.get(projectId);
  }

  remove(projectId: string) {
    this.database.run("DELETE FROM project_sources WHERE project_id = ?", projectId);
    return this.get(projectId);
  }

  #checkedRemote({ provider: name, remoteUrl }: Source): string {
    const variable = variablesOf(name).url;
    const home = URL.parse(this.#env[variable] || `https://${name}.com`);
    if (!home) throw misconfigured(variable, "a URL");
    const url = URL.parse(remoteUrl);
    // GitLab has subgroups. Comparing the whole URL leaves no room for credentials, a query or a fragment.
    const repositoryPath = name === "github" ? /^(?:\/[\w.-]+){2}\/?$/ : /^(?:\/\w[\w.-]*){2,}\/?$/;
    if (url && url.href === home.origin + url.pathname && repositoryPath.test(url.pathname)) return url.href;
    throw invalidArgument(
      "remoteUrl",
      `remoteUrl must be a repository URL without credentials, such as ${home.origin}/team/chip.`,
    );
  }
}
