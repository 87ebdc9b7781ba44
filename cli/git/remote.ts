import type { HttpClient } from "../client/http.ts";
import { parseRefs } from "./checkout.ts";
import type { ScratchRepository } from "./scratch-repository.ts";

export interface RemoteRefs {
  /** The current branch and its commit, both undefined before its first one. */
  branch: string | undefined;
  head: string | undefined;
  ids: Map<string, string>;
}

/** A project, as real Git reaches it. */
export class Remote {
  readonly url: string;
  readonly #git: ScratchRepository;
  readonly #client: HttpClient;

  constructor(git: ScratchRepository, client: HttpClient, projectId: string) {
    this.url = `${client.url}/git/${projectId}`;
    this.#git = git;
    this.#client = client;
  }

  async refs(): Promise<RemoteRefs> {
    const listing = await this.#run(["ls-remote", "--symref", this.url]);
    const ids = parseRefs(listing);
    return { branch: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1], head: ids.get("HEAD"), ids };
  }

  /** Each refspec is `id:ref`, or `:ref` to delete. The project's uncommitted changes stay as they are. */
  async push(refspecs: string[]): Promise<void> {
    await this.#run(["push", "--quiet", "--push-option=keep-changes", this.url, ...refspecs]);
  }

  async #run(args: string[]): Promise<string> {
    const config = {
      // Asked for each time, since a login's token is renewed during a long push.
      "http.extraHeader": `Authorization: ${await this.#client.authorization()}`,
      "http.followRedirects": "false",
      "http.lowSpeedLimit": "1",
      "http.lowSpeedTime": "300",
    };
    return (await this.#git.run(args, { config })).toString();
  }
}
