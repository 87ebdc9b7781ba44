import { counted } from "../../../shared/base/text.ts";
import { consoleLink } from "../../../shared/slack/findings.ts";
import { code, codeBlocks, codeLine, firstPage, join, markup, plain } from "../../../shared/slack/markup.ts";
import { getHistory, getPatch, getStatus } from "../../tools/git.ts";
import { type Command, inProject, titleIn } from "./command.ts";

const LINES_PER_PAGE = 60;

function changeOf({ index, worktree }: { index: string | null; worktree: string | null }): string {
  if (index === "conflicted") return index;
  return [index && `${index}, staged`, worktree].filter(Boolean).join("; ");
}

export const status: Command = {
  usage: "",
  description: "shows the branch and what is not committed",
  words: [0, 0],
  repeatable: true,
  run: inProject(async (project, { position }) => {
    const { branch, head, upstream, ahead, behind, merging, entries, total, offset } = await project.call(
      getStatus,
      { offset: position },
    );
    const width = Math.max(0, ...entries.map((entry) => changeOf(entry).length));
    const lines = firstPage(entries.map((entry) => plain(`${changeOf(entry).padEnd(width)}  ${entry.path}`)));
    return {
      title: titleIn(
        project,
        markup`on ${code(branch)} ${head ? markup`at ${code(head.slice(0, 8))}` : "with no commits yet"}`,
        upstream && markup`${ahead} ahead of ${code(upstream)}, ${behind} behind`,
        merging && "amid a merge",
      ),
      body: codeBlocks(lines),
      footer: join([counted(total, "uncommitted change"), consoleLink(project, "changes")]),
      next: offset + lines.length < total ? offset + lines.length : null,
    };
  }),
};

export const log: Command = {
  usage: "[BRANCH]",
  description: "lists commits",
  words: [0, 1],
  repeatable: true,
  run: inProject(async (project, { words: [ref], position }) => {
    const { commits, nextOffset } = await project.call(getHistory, { ref, offset: position, limit: 10 });
    return {
      title: titleIn(
        project,
        ref ? markup`commits of ${code(ref)}` : "commits",
        commits.length === 0 && "None yet.",
      ),
      body: commits.map(({ commit, subject, author, time }) =>
        join([
          markup`${consoleLink(project, `history/commits/${commit}`, commit.slice(0, 8))} ${plain(subject, 200)}`,
          plain(author.replace(/ <[^<]*>$/, ""), 80),
          time.slice(0, 10),
        ]),
      ),
      next: nextOffset,
    };
  }),
};

export const diff: Command = {
  usage: "[BRANCH [BASE]]",
  description: "shows the unstaged changes, or what a branch adds",
  words: [0, 2],
  repeatable: true,
  run: inProject(async (project, { words: [to, from = "HEAD"], position }) => {
    const sides = to && { from, to, mergeBase: true };
    const { patch, fileCount, offset, length, nextOffset } = await project.call(getPatch, {
      ...sides,
      lossy: true,
      offset: position,
    });
    const all = patch.match(/[^\n]*\n|[^\n]+/g) ?? [];
    // The tool's page may end inside a line, which then begins the next one here.
    const whole = (nextOffset !== null && all.length > 1 ? all.slice(0, -1) : all).slice(0, LINES_PER_PAGE);
    const lines = firstPage(whole.map((line) => codeLine(line.replace(/\r?\n$/, ""))));
    const end = offset + whole.slice(0, lines.length).join("").length;
    return {
      title: titleIn(
        project,
        to ? markup`what ${code(to)} adds to ${code(from)}` : "unstaged changes",
        fileCount > 0 ? counted(fileCount, "file") : "None.",
      ),
      body: codeBlocks(lines),
      footer: consoleLink(project, to ? "history" : "changes"),
      next: end < length ? end : null,
    };
  }),
};
