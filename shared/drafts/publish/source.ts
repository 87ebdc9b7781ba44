import { CallError } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import type { InWorkspace } from "../../call/action.ts";
import { type Env, organizationOf } from "../../call/env.ts";
import type { Guard, Since } from "../../call/guard.ts";
import { ask } from "../../call/procedure.ts";
import { gitConflict } from "../../git/objects/repository.ts";
import { RemoteClient } from "../../git/remote/client.ts";
import { type Exchange, packFor, receiveCommit } from "../../git/remote/exchange.ts";
import type { StoredRepository } from "../../git/store/repository.ts";
import { isCommit } from "../../git/wire/missing.ts";
import type { Client } from "../../providers/api.ts";
import { clientWith } from "../../providers/client.ts";
import { ProviderError } from "../../providers/failures.ts";
import { hostOf } from "../../providers/hosts.ts";
import { accessToPublish } from "../../providers/procedures.ts";
import { PullRequests } from "../../providers/pull-requests.ts";
import { notTheSource } from "../../providers/remote-access.ts";
import type { Publications } from "./feature.ts";

const PUSH_NEEDS = {
  github: 'The GitHub App needs the permission "Contents: read and write", and you need write access there.',
  gitlab: "You need the role Developer there.",
};

export type SourceContext = InWorkspace<{
  git: StoredRepository;
  guard: Guard;
  publications: Publications;
}> & { env: Env };
export type Source = Awaited<ReturnType<typeof openSource>>;

/** One branch of the project's source, as the caller. The guard is checked just before anything leaves or is stored. */
export async function openSource(context: SourceContext, since: Since, branch: string) {
  const { env, principal, call, quota } = context;
  const { git, guard, publications } = context.workspace;
  const askAccess = () =>
    ask(organizationOf(env, principal.organizationId), accessToPublish, principal, call.requestId);
  const access = await askAccess();
  const host = hostOf(env, access.provider);
  const exchange: Exchange = {
    access,
    remote: new RemoteClient(access, host.timeout),
    checkGuard: () => guard.checkUnchanged(since),
    async checkAccess() {
      if ((await askAccess()).url !== access.url) throw notTheSource();
    },
  };
  const client: Client = async (path, shape, options) => {
    if (options?.method) await exchange.checkAccess();
    exchange.checkGuard();
    return clientWith(host, access.accessToken)(path, shape, options);
  };

  function explain(error: unknown): never {
    if (!(error instanceof ProviderError) || error.reason !== "forbidden") throw error;
    const message = `You may not push to ${access.fullName}. ${PUSH_NEEDS[access.provider]}`;
    throw CallError.from({ ...error.failure, message });
  }

  function store<T>(work: Work<T>): Promise<T> {
    function* guarded() {
      exchange.checkGuard();
      return yield* git.limiting(quota, work);
    }
    return publications.pauses.change(guarded());
  }

  return {
    fullName: access.fullName,
    defaultBranch: access.defaultBranch,
    requests: new PullRequests(host, client, access.fullName, branch),
    branches: () => exchange.remote.branches(true).catch(explain),
    store,

    /** Brings in a commit of the source, and moves no ref. */
    async fetch(commit: string, likely: string[]): Promise<void> {
      exchange.checkGuard();
      if (isCommit(git, commit)) return;
      const incoming = await receiveCommit(exchange, git, quota, commit, likely);
      try {
        await store(incoming.publish());
      } catch (error) {
        incoming.discard();
        throw error;
      }
      if (!isCommit(git, commit)) throw new ProviderError(access.provider, "damaged_pack");
    },

    /** The provider takes it only if the branch is still where `branches` has it. */
    async push(commit: string, branches: Map<string, string>): Promise<void> {
      const pack = await packFor(exchange, git, commit, branches);
      await exchange.checkAccess();
      exchange.checkGuard();
      const refusal = await exchange.remote.push(branch, branches.get(branch), commit, pack).catch(explain);
      if (refusal === undefined) return;
      const message = `${access.fullName} refused the push to ${branch}. If someone has just pushed there, publish again. Otherwise a rule there forbids the branch or its commits.`;
      throw gitConflict("push_rejected", message, refusal);
    },
  };
}
