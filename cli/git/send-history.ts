// Sends a checkout's branch, and the tags that it reaches, to a project.
import { existsSync, readFileSync } from "node:fs";
import * as z from "zod/mini";
import { formatBytes } from "../../shared/base/limits.ts";
import { BRANCHES, isRefName, TAGS } from "../../shared/git/objects/names.ts";
import { MAX_OBJECT_BYTES } from "../../shared/git/wire/pack.ts";
import { ServerError } from "../base/errors.ts";
import { count, say } from "../base/terminal.ts";
import type { HttpClient } from "../client/http.ts";
import type { Project } from "../client/projects.ts";
import { BatchSender, type HistorySize, measure } from "./batches.ts";
import { type Checkout, HistoryError } from "./checkout.ts";
import type { Remote, RemoteRefs } from "./remote.ts";
import type { ScratchRepository } from "./scratch-repository.ts";
import { treeOf } from "./trees.ts";

export interface HistoryReport {
  /** Whether the project now has the checkout's branch, up to its last commit. */
  sent: boolean;
  /** How many commits were new to the project. */
  commits: number;
  tags: number;
  branch?: string;
  projectBranch?: string;
  /** Why the branch, or else a tag, was not sent. */
  reason?: string;
}

const TAGS_A_PUSH = 200;

export interface Transfer {
  git: ScratchRepository;
  remote: Remote;
  client: HttpClient;
  project: Project;
  checkout: Checkout;
  /** Filled in on the way, so that it holds what was sent before a failure. */
  report: HistoryReport;
}

export async function sendHistory(transfer: Transfer, { ids }: RemoteRefs): Promise<void> {
  const { git, remote, checkout, report } = transfer;
  const ref = BRANCHES + checkout.branch;
  const theirs = ids.get(ref);
  const ancestry = new Set(await git.lines(["rev-list", checkout.commit]));
  if (theirs && !ancestry.has(theirs)) {
    throw new HistoryError(
      `the project's ${checkout.branch} has commits that the checkout's lacks, and a push never forces. Merge them with \`git pull ${remote.url} ${checkout.branch}\`.`,
    );
  }
  if (theirs !== checkout.commit) {
    const held = (await git.commitsOf([...ids.values()])).filter((id) => id !== undefined);
    const size = await measure(git, checkout.commit, held);
    await requireWhole(transfer, size, held);
    await requireRoom(transfer, size);
    const batches = new BatchSender(git, remote, held, (commits) => {
      report.commits += commits;
      if (report.commits < size.commits)
        say(`Sending history: ${report.commits} of ${count(size.commits, "commit")}`);
    });
    await batches.send(ref, checkout.commit, theirs);
  }
  report.sent = true;
  await sendTags(transfer, ids, ancestry);
}

/** Finds, before the first batch is sent, what the project would refuse in a later one. */
async function requireWhole({ git, checkout }: Transfer, { missing, largest }: HistorySize, held: string[]) {
  if (existsSync(checkout.shallowFile)) {
    const edge = new Set(readFileSync(checkout.shallowFile, "utf8").split("\n"));
    const sending = await git.lines(
      ["rev-list", "--stdin"],
      [checkout.commit, ...held.map((id) => `^${id}`)],
    );
    if (sending.some((id) => edge.has(id)))
      throw new HistoryError("the checkout is a shallow clone. Run `git fetch --unshallow` there.");
  }
  if (missing > 0) {
    throw new HistoryError(
      `the checkout lacks ${count(missing, "object")} of it, as a partial clone does. Push a full clone.`,
    );
  }
  if (largest.size > MAX_OBJECT_BYTES) {
    throw new HistoryError(
      `it holds ${largest.path}, which is over ${formatBytes(MAX_OBJECT_BYTES)}. Move that to Git LFS, with \`git lfs migrate import\`.`,
    );
  }
}

const Usage = z.object({
  byteLength: z.number(),
  gitByteLength: z.number(),
  draftByteLength: z._default(z.number(), 0),
  quota: z.object({ byteLength: z.number() }),
});

/** A history that stopped half-way could leave no room for the files. */
async function requireRoom({ git, client, project, checkout }: Transfer, { packed }: HistorySize) {
  const place = { projectId: project.projectId, generation: project.generation };
  const usage = await client.call("workspace.manifest.get", place, Usage).catch((error: unknown) => {
    // A token may lack this tool. The server holds the quota either way.
    if (!(error instanceof ServerError)) throw error;
  });
  if (!usage) return;
  const files = (await treeOf(git, checkout.commit)).values().reduce((sum, { size }) => sum + size, 0);
  const needed = Math.max(files, usage.byteLength) + usage.gitByteLength + usage.draftByteLength + packed;
  if (needed <= usage.quota.byteLength) return;
  throw new HistoryError(
    `with the files it needs about ${formatBytes(needed)}, and a project can have ${formatBytes(usage.quota.byteLength)}. Run \`git gc\` there, or ask for more storage.`,
  );
}

async function sendTags(
  { git, remote, checkout, report }: Transfer,
  theirs: Map<string, string>,
  ancestry: Set<string>,
) {
  const differing = [...checkout.tags].filter(([name, id]) => theirs.get(name) !== id);
  const commits = await git.commitsOf(differing.map(([, id]) => id));
  const reached = differing.filter((_, at) => ancestry.has(commits[at] ?? ""));
  const isFree = (name: string) => !theirs.has(name) && isRefName(name.slice(TAGS.length));
  const sending = reached.filter(([name]) => isFree(name));
  for (let start = 0; start < sending.length; start += TAGS_A_PUSH) {
    const batch = sending.slice(start, start + TAGS_A_PUSH);
    await remote.push(batch.map(([name, id]) => `${id}:${name}`));
    report.tags += batch.length;
  }
  const [left] = reached.find(([name]) => !isFree(name)) ?? [];
  if (left) {
    throw new HistoryError(
      `the project has another ${left.slice(TAGS.length)}, or cannot take that name. Rename the tag.`,
    );
  }
}
