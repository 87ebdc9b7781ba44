// GitHub's pull requests and GitLab's merge requests, under one name.
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { type Client, idText, shortText } from "./api.ts";
import { ProviderError } from "./failures.ts";
import type { Host } from "./hosts.ts";

export interface PullRequest {
  number: string;
  state: "open" | "closed" | "merged";
  /** The branch that it would be merged into. */
  target: string;
}

export interface RequestText {
  title: string;
  body: string;
}

interface Dialect {
  noun: string;
  permission: string;
  page: string;
  updateMethod: "PATCH" | "PUT";
  /** Null for a request from a fork, whose branch only has the same name. */
  shape: z.ZodType<PullRequest | null>;
  path(fullName: string): string;
  from(fullName: string, branch: string): Record<string, string>;
  branches(branch: string, target: string): object;
  text(text: RequestText): object;
}

const github: Dialect = {
  noun: "pull request",
  permission:
    'The GitHub App needs the permission "Pull requests: read and write", accepted by the installation\'s owner, and you need write access to the repository.',
  page: "pull",
  updateMethod: "PATCH",
  shape: z
    .object({
      number: idText,
      state: z.enum(["open", "closed"]),
      merged_at: z.string().nullable(),
      base: z.object({ ref: shortText }),
    })
    .transform(({ number, state, merged_at, base }): PullRequest => {
      return { number, state: merged_at ? "merged" : state, target: base.ref };
    }),
  path: (fullName) => `/repos/${fullName}/pulls`,
  from: (fullName, branch) => ({ head: `${fullName.split("/")[0]}:${branch}` }),
  branches: (head, base) => ({ head, base }),
  text: (text) => text,
};

/** A request is `locked` for the moment in which GitLab merges it. */
const GITLAB_STATES = { opened: "open", closed: "closed", locked: "merged", merged: "merged" } as const;

const gitlab: Dialect = {
  noun: "merge request",
  permission:
    "Your GitLab connection needs the scope api, you need the role Developer, and the project must have merge requests switched on.",
  page: "-/merge_requests",
  updateMethod: "PUT",
  shape: z
    .object({
      iid: idText,
      state: z.enum(["opened", "closed", "locked", "merged"]),
      target_branch: shortText,
      source_project_id: z.int().nullable(),
      target_project_id: z.int(),
    })
    .transform((found) =>
      found.source_project_id === found.target_project_id
        ? { number: found.iid, state: GITLAB_STATES[found.state], target: found.target_branch }
        : null,
    ),
  path: (fullName) => `/projects/${encodeURIComponent(fullName)}/merge_requests`,
  from: (_, branch) => ({ source_branch: branch }),
  branches: (branch, target) => ({ source_branch: branch, target_branch: target }),
  text: ({ title, body }) => ({ title, description: body }),
};

/** The requests to merge one branch of one repository. */
export class PullRequests {
  readonly noun: string;
  readonly #host: Host;
  readonly #client: Client;
  readonly #dialect: Dialect;
  readonly #fullName: string;
  readonly #branch: string;

  constructor(host: Host, client: Client, fullName: string, branch: string) {
    this.#host = host;
    this.#client = client;
    this.#dialect = { github, gitlab }[host.provider];
    this.#fullName = fullName;
    this.#branch = branch;
    this.noun = this.#dialect.noun;
  }

  /** It is built on the configured host, and never taken from a reply. */
  urlOf({ number }: PullRequest): string {
    return `${this.#host.url}/${this.#fullName}/${this.#dialect.page}/${number}`;
  }

  /** The open one, or else the newest. */
  async find(): Promise<PullRequest | undefined> {
    const from = this.#dialect.from(this.#fullName, this.#branch);
    const query = new URLSearchParams({ ...from, state: "all" }).toString();
    const found = (await this.#ask(`?${query}`, z.array(this.#dialect.shape))).filter((each) => !!each);
    return found.find(({ state }) => state === "open") ?? found[0];
  }

  /** Opens one. If one was opened meanwhile, as by a call whose reply was lost, that one gets the text. */
  async open(target: string, text: RequestText): Promise<PullRequest> {
    const fields = { ...this.#dialect.branches(this.#branch, target), ...this.#dialect.text(text) };
    try {
      const opened = await this.#ask("", this.#dialect.shape, "POST", fields);
      if (opened) return opened;
      throw new ProviderError(this.#host.provider, "malformed_reply");
    } catch (error) {
      const isRefused = error instanceof CallError && error.failure.details?.reason === "request_refused";
      const other = isRefused ? await this.find() : undefined;
      if (other?.state !== "open") throw error;
      return this.update(other, text);
    }
  }

  async update(request: PullRequest, text: RequestText): Promise<PullRequest> {
    const { updateMethod } = this.#dialect;
    await this.#ask(`/${request.number}`, z.object({}), updateMethod, this.#dialect.text(text));
    return request;
  }

  async #ask<T>(rest: string, shape: z.ZodType<T>, method?: "POST" | "PATCH" | "PUT", fields?: object) {
    const options = method && {
      method,
      headers: { "content-type": "application/json" },
      body: JSON.stringify(fields),
    };
    try {
      return (await this.#client(this.#dialect.path(this.#fullName) + rest, shape, options)).result;
    } catch (error) {
      if (!(error instanceof ProviderError) || error.reason === "blocked") throw error;
      const status = Number(error.failure.details?.status);
      // A duplicate is 422 at GitHub, and 409 at GitLab.
      if ([400, 409, 422].includes(status))
        throw new ProviderError(this.#host.provider, "request_refused", { status });
      // The repository has just been found, so a 404 also stands for a missing permission.
      if (error.reason !== "forbidden" && error.reason !== "not_found") throw error;
      const { failure } = new ProviderError(this.#host.provider, "forbidden", { status });
      const message = `You may not read or change the ${this.noun}s of ${this.#fullName}. ${this.#dialect.permission}`;
      throw CallError.from({ ...failure, message });
    }
  }
}
