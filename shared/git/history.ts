import { z } from "zod";
import { sha256 } from "../base/hash.ts";
import { KiB } from "../base/limits.ts";
import { map, type Work } from "../base/pacer.ts";
import { takeFitting } from "../base/response-budget.ts";
import { head } from "../base/text.ts";
import { pastTheList } from "../call/paging.ts";
import { headOf, type Repository } from "./objects/repository.ts";
import { resolve } from "./objects/revisions.ts";
import { diffTrees, entryAt } from "./objects/trees.ts";
import { gitPage, kindOf } from "./status.ts";
import { pageOfEach } from "./text-pages.ts";

const MAX_LINE_LENGTH = 1024;
const MAX_PARENTS = 100;
export const MAX_HISTORY_OFFSET = 10_000;

export const commitSummary = z.object({
  commit: z.string(),
  parents: z.array(z.string()),
  author: z.string(),
  authorTruncated: z.boolean(),
  time: z.string(),
  subject: z.string(),
  subjectTruncated: z.boolean(),
});

export function describeCommit({ commits }: Repository, commit: string) {
  const { parents, author, authorTime, message } = commits.read(commit);
  // As in Git, the subject is the first paragraph on one line.
  const lines = message.trimEnd().split("\n");
  const after = (from: number, blank: boolean) => {
    const found = lines.findIndex((line, at) => at >= from && (line.trim() === "") === blank);
    return found === -1 ? lines.length : found;
  };
  const start = after(0, false);
  const end = after(start, true);
  const subject = lines
    .slice(start, end)
    .map((line) => line.trimEnd())
    .join(" ");
  const summary = {
    commit,
    parents: parents.slice(0, MAX_PARENTS),
    author: head(author, MAX_LINE_LENGTH),
    authorTruncated: author.length > MAX_LINE_LENGTH,
    time: new Date(authorTime * 1000).toISOString(),
    subject: head(subject, MAX_LINE_LENGTH),
    subjectTruncated: subject.length > MAX_LINE_LENGTH,
  };
  return { summary, body: lines.slice(after(end, false)).join("\n") };
}

interface HistoryRequest {
  ref?: string;
  path?: string;
  limit: number;
  offset: number;
}

export function* history(repository: Repository, { ref, path = "", limit, offset }: HistoryRequest) {
  const isCurrent = ref === undefined || ref === "HEAD" || ref === repository.refs.branch();
  const tip = isCurrent ? headOf(repository) : resolve(repository, ref);
  const ids = yield* log(repository, tip, path, offset + limit + 1);
  if (ids.length < offset) throw pastTheList();
  const summaries = yield* map(ids.slice(offset), (id) => describeCommit(repository, id).summary);
  const { taken, more } = takeFitting(summaries, limit);
  const next = offset + taken.length;
  return {
    commits: taken,
    offset,
    nextOffset: more && next <= MAX_HISTORY_OFFSET ? next : null,
    ...(more && next > MAX_HISTORY_OFFSET && { truncated: true }),
    snapshotSha256: sha256(`${tip} ${path}`),
  };
}

/** The order of `git log`: newest first, and with a path, only through the parents that explain its content. */
function* log(
  { commits, objects }: Repository,
  tip: string | undefined,
  path: string,
  most: number,
): Work<string[]> {
  const found: string[] = [];
  const known = new Map<string, string>();
  const contentAt = (id: string) => {
    const content = known.get(id) ?? JSON.stringify(entryAt(objects, commits.treeOf(id), path) ?? null);
    known.set(id, content);
    return content;
  };
  const waiting = tip === undefined ? [] : [tip];
  const reached = new Set(waiting);
  for (let id = waiting.shift(); id !== undefined; id = waiting.shift()) {
    const { parents } = commits.node(id);
    const own = path === "" ? undefined : contentAt(id);
    const same = own && parents.find((parent) => contentAt(parent) === own);
    if (!same && (parents.length > 0 || own !== "null") && found.push(id) === most) break;
    for (const parent of same ? [same] : parents) {
      if (reached.has(parent)) continue;
      reached.add(parent);
      const { commitTime } = commits.node(parent);
      waiting.splice(
        waiting.findLastIndex((other) => commits.node(other).commitTime >= commitTime) + 1,
        0,
        parent,
      );
    }
    yield;
  }
  return found;
}

/** What a commit changed, against its first parent. */
export function changesOf({ objects, commits }: Repository, commit: string) {
  const { tree, parents } = commits.node(commit);
  return diffTrees(objects, commits.treeOf(parents[0]), tree);
}

export function* show(
  repository: Repository,
  request: { commit: string; offset: number; bodyOffset: number },
) {
  const { offset, bodyOffset } = request;
  const commit = resolve(repository, request.commit);
  const { summary, body } = describeCommit(repository, commit);
  const changed = (yield* changesOf(repository, commit)).map((change) => ({
    path: change.path,
    status: kindOf(change),
  }));
  const { entries, ...paging } = gitPage(changed, offset);
  const { pages, nextOffset } = pageOfEach([body], bodyOffset, {
    budget: 52 * KiB - JSON.stringify(summary).length * 2.5,
    argument: "bodyOffset",
  });
  return {
    ...summary,
    tree: repository.commits.node(commit).tree,
    files: entries,
    totalFiles: changed.length,
    ...paging,
    body: pages.join(""),
    bodyOffset,
    nextBodyOffset: nextOffset,
    bodyLength: body.length,
    bodySha256: sha256(body),
  };
}
