// Each call asks the source what it has, and does what is missing. A call that broke off can so be repeated
// under the same `operationId`, and none needs to be recorded as uncertain.
import { draftUrl } from "../../base/console-urls.ts";
import { CallError } from "../../base/errors.ts";
import { clip, counted } from "../../base/text.ts";
import type { Since } from "../../call/guard.ts";
import { gitConflict } from "../../git/objects/repository.ts";
import type { PullRequest } from "../../providers/pull-requests.ts";
import type { DraftWorkspace } from "../merge/changes.ts";
import { commitDraft } from "../merge/commit.ts";
import { type ReviewWorkspace, reviewOf } from "../review/review.ts";
import type { Draft } from "../store/draft.ts";
import { branchOf, nextCommit } from "./branch.ts";
import { requestText } from "./request-text.ts";
import { openSource, type Source, type SourceContext } from "./source.ts";

type Context = SourceContext & { workspace: DraftWorkspace & ReviewWorkspace };

interface Branches {
  branch: string;
  tip: string | undefined;
  target: string;
  targetTip: string;
}

export function publishDraft({ draft: name }: { draft: string }, context: Context) {
  const { drafts, guard, publications } = context.workspace;
  // The guard lets the console in, but nothing of a protected project may go out, so this checks as any other caller.
  const since = guard.check(undefined);
  const draft = drafts.getOwn(name, context.principal);
  return publications.inTurn(draft, () => publish(draft, since, context));
}

async function publish(draft: Draft, since: Since, context: Context) {
  const { git, publications } = context.workspace;
  const branch = branchOf(context.principal.projectId, draft);
  const source = await openSource(context, since, branch);
  const { requests, fullName, defaultBranch } = source;
  const found = await requests.find();
  if (found && found.state !== "open") throw ended(source, found);
  if (branch === defaultBranch || branch === git.refs.branch()) {
    const message = `${branch} is now the ${branch === defaultBranch ? "source's default" : "current"} branch, to which a draft is never pushed. Make another branch that first.`;
    throw gitConflict("other_branch", message);
  }

  const branches = await source.branches();
  const target = [found?.target, draft.baseBranch, defaultBranch].find((each) => each && branches.has(each));
  const [tip, targetTip] = [branches.get(branch), branches.get(target ?? "")];
  if (!target || !targetTip)
    throw gitConflict(
      "no_commits",
      `${fullName} has no branch to merge into. Push ${draft.baseBranch} with git.transfer first.`,
    );
  const known = publications.commitsOf(draft).slice(-10);
  for (const commit of tip ? [targetTip, tip] : [targetTip]) await source.fetch(commit, known);
  const { commit, text, warnings } = await source.store(
    plan(draft, { branch, tip, target, targetTip }, context),
  );

  if (commit !== tip) {
    await source.push(commit, branches).catch((error: unknown) => {
      throw isRefusal(error) ? error : unfinished(error, "The push may have arrived.", true);
    });
  }
  const request = await (found ? requests.update(found, text) : requests.open(target, text)).catch(
    (error: unknown) => {
      const progress = `The branch ${branch} is at the source, but its ${requests.noun} may be missing or out of date.`;
      throw unfinished(error, progress, commit !== tip || !isRefusal(error));
    },
  );
  const result = { url: requests.urlOf(request), branch, target, commit, created: !found };
  return { draft, result: { ...result, ...(warnings.length > 0 && { warnings }) } };
}

/** One transaction, so that the commit and the text are of the same version of the draft. */
function* plan({ id, name }: Draft, { branch, tip, target, targetTip }: Branches, context: Context) {
  const { workspace, principal, quota, call } = context;
  const { git, drafts, publications } = workspace;
  const draft = drafts.getOwn(name, principal);
  if (draft.id !== id)
    throw new CallError("NOT_FOUND", `The draft ${name} was closed meanwhile, and another has its name.`);
  const { baseCommit, baseBranch } = draft;
  if (!baseCommit || (yield* git.commits.mergeBases([targetTip], baseCommit)).length === 0) {
    const message = `The draft began on no commit that shares history with the source's ${clip(target)}. Fetch that with git.transfer, and begin a draft on it.`;
    throw gitConflict("unrelated_histories", message);
  }

  const own = yield* commitDraft(workspace, draft, quota);
  const { tree } = git.commits.node(own.commit);
  const commit = yield* nextCommit(git, publications, { draft, tree, baseCommit, branch, tip });
  const ahead = yield* git.commits.countBeyond(baseCommit, [targetTip]);
  const warnings = [
    own.note,
    target !== baseBranch && `The draft is for ${baseBranch}, but the request goes into ${clip(target)}.`,
    ahead > 0 &&
      `The branch also holds ${counted(ahead, "commit")} from before the draft, which the source's ${clip(target)} lacks.`,
    git.commits.treeOf(commit) !== tree &&
      "The branch also holds changes pushed by others, which no check has seen.",
  ].flatMap((warning) => warning || []);

  const review = yield* reviewOf(workspace, draft);
  const url = call.origin + draftUrl(principal, draft);
  const text = requestText({
    draft,
    url,
    checks: review.checks,
    evidence: review.evidence,
    warnings: [...warnings, ...review.warnings],
  });
  return { commit, text, warnings };
}

/** Someone has decided there, so neither is it reopened nor is another opened. */
function ended({ requests }: Source, request: PullRequest): CallError {
  const url = requests.urlOf(request);
  const advice =
    request.state === "merged"
      ? "Fetch the result and discard this draft. Further changes need a new one."
      : "Reopen it there and publish again, or discard this draft.";
  const message = `The draft's ${requests.noun} ${url} has been ${request.state}, so nothing was pushed. ${advice}`;
  return gitConflict(request.state === "merged" ? "request_merged" : "request_closed", message, { url });
}

/** Only an answer such as 403 shows that the provider took nothing. */
function isRefusal(error: unknown): boolean {
  if (!(error instanceof CallError)) return false;
  const status = Number(error.failure.details?.status);
  return error.failure.code !== "PROVIDER_ERROR" || (status >= 300 && status < 500);
}

function unfinished(error: unknown, progress: string, mayHaveChanged: boolean): unknown {
  if (!(error instanceof CallError)) return error;
  const message = `${error.message} ${progress} Publishing again finishes the work, and opens no second request.`;
  return CallError.from({ ...error.failure, applied: mayHaveChanged ? "maybe" : "no", message });
}
