// Fetching from a provider and pushing to it. What arrives stays hidden until one transaction publishes all of it.
import { CallError } from "../../base/errors.ts";
import { paced } from "../../base/pacer.ts";
import { clip } from "../../base/text.ts";
import type { InWorkspace } from "../../call/action.ts";
import { type Env, organizationOf } from "../../call/env.ts";
import type { Guard } from "../../call/guard.ts";
import { ask } from "../../call/procedure.ts";
import type { ExternalChange } from "../../call/receipts.ts";
import { ProviderError } from "../../providers/failures.ts";
import { hostOf } from "../../providers/hosts.ts";
import { accessToRemote } from "../../providers/procedures.ts";
import { notTheSource, type RemoteAccess, type RemoteRequest } from "../../providers/remote-access.ts";
import { requireRoomFor } from "../branches.ts";
import { moveTo } from "../checkout.ts";
import { BRANCHES, ORIGIN } from "../objects/names.ts";
import { gitConflict, headOf } from "../objects/repository.ts";
import type { IncomingPack } from "../store/incoming-pack.ts";
import type { StoredRepository } from "../store/repository.ts";
import { isCommit } from "../wire/missing.ts";
import { RemoteClient } from "./client.ts";
import { type Exchange, packFor, receiveCommit } from "./exchange.ts";
import { requireValidTips } from "./ref-updates.ts";

type Context = InWorkspace<{ git: StoredRepository; guard: Guard }> & { env: Env };
type TransferRequest = RemoteRequest & { branch?: string };

type BranchExchange = Exchange & { branch: string };

interface Transferred {
  access: RemoteAccess;
  branch: string;
  commit: string;
  /** Whether a push moved the provider's branch. */
  pushed?: boolean;
  incoming?: IncomingPack;
}

export async function transfer(
  { branch, ...request }: TransferRequest,
  context: Context,
  externalChange: ExternalChange,
) {
  const {
    env,
    principal,
    call,
    workspace: { git, guard },
  } = context;
  // The guard lets the console in, but nothing of a protected project may go out, so this checks as any other caller.
  const since = guard.check(undefined);
  const askAccess = () =>
    ask(
      organizationOf(env, principal.organizationId),
      accessToRemote,
      { principal, request },
      call.requestId,
    );
  const access = await askAccess();

  const exchange = {
    access,
    remote: new RemoteClient(access, hostOf(env, access.provider).timeout),
    branch: branch ?? git.refs.branch(),
    checkGuard: () => guard.checkUnchanged(since),
    async checkAccess() {
      if ((await askAccess()).url !== access.url) throw notTheSource();
    },
  };
  return request.operation === "fetch"
    ? fetchBranch(exchange, context)
    : pushBranch(exchange, context, externalChange);
}

async function fetchBranch(
  exchange: BranchExchange,
  { workspace: { git }, quota }: Context,
): Promise<Transferred> {
  const { access, remote, branch } = exchange;
  const commit = (await remote.branches(false)).get(branch);
  if (!commit) {
    const hint =
      access.defaultBranch && access.defaultBranch !== branch
        ? ` Its default one is ${clip(access.defaultBranch)}.`
        : "";
    throw new CallError(
      "NOT_FOUND",
      `${access.fullName} has no branch ${branch}.${hint} Name one that it has in branch.`,
    );
  }
  if (isCommit(git, commit)) return { access, branch, commit };

  const fetchedBefore = git.refs.get(ORIGIN + branch);
  const incoming = await receiveCommit(exchange, git, quota, commit, fetchedBefore ? [fetchedBefore] : []);
  return { access, branch, commit, incoming };
}

async function pushBranch(
  exchange: BranchExchange,
  { workspace: { git } }: Context,
  externalChange: ExternalChange,
): Promise<Transferred> {
  const { access, remote, branch } = exchange;
  const commit = git.refs.get(BRANCHES + branch);
  if (!commit)
    throw gitConflict(
      "no_commits",
      `There is no commit on ${branch} to push. Commit, or name another branch.`,
    );
  requireRoomFor(git.refs, [ORIGIN + branch]);
  const branches = await remote.branches(true);
  const theirs = branches.get(branch);
  if (theirs === commit) return { access, branch, commit, pushed: false };
  if (theirs && !(await paced(git.commits.contains([commit], theirs)))) {
    const message = `${branch} of ${access.fullName} has commits that the project's lacks, and a push never forces. Fetch, merge origin/${branch}, then push again.`;
    throw gitConflict("non_fast_forward", message);
  }

  const pack = await packFor(exchange, git, commit, branches);
  await exchange.checkAccess();
  exchange.checkGuard();
  externalChange.begin();
  const refusal = await remote.push(branch, theirs, commit, pack).catch((error: unknown) => {
    if (!(error instanceof CallError)) throw error;
    // Only an answer such as 403 shows that the provider took nothing.
    const status = Number(error.failure.details?.status);
    if (status >= 300 && status < 500) {
      externalChange.withdraw();
      throw error;
    }
    const message = `${error.message} The push may have arrived: fetch ${branch}, and compare origin/${branch} with ${commit}, before you push with a new operationId.`;
    throw CallError.from({ ...error.failure, applied: "maybe", message });
  });
  if (refusal === undefined) return { access, branch, commit, pushed: true };
  externalChange.withdraw();
  const message = `${access.fullName} refused the push to ${branch}. The branch may be protected there: push another, and open a review.`;
  throw gitConflict("push_rejected", message, refusal);
}

/** Records where the provider's branch is. A fetch into an empty workspace also checks it out. */
export function* finishTransfer(
  { access, branch, commit, pushed, incoming }: Transferred,
  { workspace: { git }, quota }: Context,
) {
  const before = git.refs.get(ORIGIN + branch);
  const isEmpty = git.files.usage().fileCount === 0 && git.index.staged("").length === 0 && !headOf(git);
  const checkedOut = pushed === undefined && isEmpty && !git.refs.get(BRANCHES + branch);
  function* take() {
    if (incoming) yield* incoming.publish();
    if (!isCommit(git, commit)) throw new ProviderError(access.provider, "damaged_pack");
    yield* requireValidTips(git, [commit]);
    requireRoomFor(git.refs, [ORIGIN + branch, ...(checkedOut ? [BRANCHES + branch] : [])]);
    git.refs.set(ORIGIN + branch, commit);
    if (!checkedOut) return;
    yield* moveTo(git, commit, quota, "arriving");
    git.refs.set(BRANCHES + branch, commit);
    git.refs.switchTo(branch);
  }
  yield* git.limiting(quota, take());
  return {
    provider: access.provider,
    repository: access.fullName,
    branch,
    commit,
    updated: pushed ?? before !== commit,
    checkedOut,
  };
}
