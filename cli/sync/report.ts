import { comparePaths } from "../../shared/base/paths.ts";
import { count, type OutputOptions, printable, printJson, say } from "../base/terminal.ts";
import type { Project } from "../client/projects.ts";
import type { PathNotice } from "../git/file-state.ts";
import type { HistoryReport } from "../git/send-history.ts";

export interface SyncReport {
  projectId: string;
  slug: string;
  /** Set for a push to a draft. */
  draft?: string;
  saved: number;
  deleted: number;
  /** Paths that are not synced, by rule. */
  skipped: PathNotice[];
  /** Paths where the other side's change stood in the way. */
  conflicts: PathNotice[];
  /** Paths that should have been synced, and could not be. */
  failed: PathNotice[];
  /** After a push, how many files the project has changed that the folder lacks, if any. */
  awaitingPull?: number;
  /** Only for a push from a checkout. */
  history?: HistoryReport;
}

type Direction = "push" | "pull";

const NOTICES_SHOWN = 20;
/** Why a push or pull skips a submodule. */
export const SUBMODULE = "submodule: the project holds its commit, not its files";

export function emptyReport({ projectId, slug }: Project): SyncReport {
  return { projectId, slug, saved: 0, deleted: 0, skipped: [], conflicts: [], failed: [] };
}

/** Tells the user what happened, and fails the command if anything is left to do. */
export function conclude(direction: Direction, report: SyncReport, { json }: OutputOptions): void {
  printReport(direction, report);
  if (json) printJson(report);
  if (report.conflicts.length + report.failed.length > 0) process.exitCode = 1;
}

export function printReport(direction: Direction, report: SyncReport): void {
  const { slug, draft, saved, deleted, skipped, conflicts, failed, history } = report;
  listSkipped(skipped);
  if (history) describeHistory(history);
  for (const notice of conflicts) say(line("Conflict", notice));
  for (const notice of failed) say(line("Failed", notice));

  const heading =
    direction === "push"
      ? `Pushed to ${draft ? `the draft ${draft} of ${slug}` : slug}`
      : `Pulled from ${slug}`;
  const outcome =
    saved + deleted > 0
      ? `${count(saved, "file")} saved, ${deleted} deleted`
      : history?.commits || history?.tags
        ? "no file changed"
        : "nothing changed";
  say(`${heading}: ${outcome}${skipped.length > 0 ? `, ${skipped.length} skipped` : ""}.`);
  if (draft) return adviseOnDraft(report);
  if (report.awaitingPull)
    say(
      `The project has its own changes to ${count(report.awaitingPull, "file")}, which \`bondpad pull\` brings here.`,
    );
  if (conflicts.length > 0) {
    say(
      `${count(conflicts.length, "conflict")} left as found. \`bondpad push --force\` keeps the folder's side, ` +
        "and `bondpad pull --force` the project's.",
    );
  }
}

function adviseOnDraft({ slug, draft, saved, deleted, conflicts, awaitingPull }: SyncReport): void {
  if (awaitingPull)
    say(`The draft has changes to ${count(awaitingPull, "file")} that the folder lacks. They stay.`);
  if (conflicts.length > 0)
    say(
      `${count(conflicts.length, "conflict")} left as found. With --force the draft takes the folder's side.`,
    );
  else if (saved + deleted > 0)
    say(`To ask for review: bondpad call drafts.submit --project ${slug} draft=${draft} title="…"`);
}

function describeHistory({ sent, commits, tags, branch, projectBranch, reason }: HistoryReport): void {
  if (commits + tags > 0)
    say(printable(`Sent ${count(commits, "commit")} and ${count(tags, "tag")} of ${branch}.`));
  const left = sent
    ? "Not every tag was"
    : commits > 0
      ? "The rest of the history was not"
      : "The history was not";
  if (reason) say(printable(`${left} sent: ${reason}`));
  if (sent && branch !== projectBranch) {
    const current = projectBranch ?? "a branch without commits";
    say(
      printable(
        `The project stays on ${current}, not ${branch}, so the files arrive as uncommitted changes.`,
      ),
    );
  }
}

/** Shortens the list reason by reason, so that a thousand ignored files cannot hide one that is too large. */
function listSkipped(skipped: PathNotice[]): void {
  const inOrder = skipped.toSorted((a, b) => comparePaths(a.path, b.path));
  for (const [reason, notices] of Map.groupBy(inOrder, (notice) => notice.reason)) {
    for (const notice of notices.slice(0, NOTICES_SHOWN)) say(line("Skipped", notice));
    const more = notices.length - NOTICES_SHOWN;
    if (more > 0) say(`Skipped ${more} more: ${reason}. --json lists them all.`);
  }
}

const line = (label: string, { path, reason }: PathNotice): string =>
  printable(`${label} ${path}: ${reason}`);
