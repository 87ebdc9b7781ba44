import * as z from "zod/mini";
import { printable, table } from "../base/terminal.ts";

const state = z.nullable(z.string());

export const Status = z.object({
  branch: z.string(),
  head: z.nullable(z.string()),
  upstream: z.nullable(z.string()),
  ahead: z.number(),
  behind: z.number(),
  merging: z.nullable(z.string()),
  entries: z.array(z.object({ path: z.string(), index: state, worktree: state })),
  total: z.number(),
});

export function renderStatus(status: z.infer<typeof Status>): string {
  const { branch, head, upstream, ahead, behind, merging, entries, total } = status;
  const heading = [
    `On ${printable(branch)}, ${head ? `at ${head}` : "with no commits yet"}`,
    upstream && `${ahead} ahead of ${printable(upstream)}, ${behind} behind`,
    merging && `Merging ${merging}`,
    total === 0 && "No uncommitted changes",
  ];
  const section = (title: string, side: "index" | "worktree", conflicts = false) => {
    const listed = entries.filter((entry) => entry[side] && (entry[side] === "conflicted") === conflicts);
    const rows = listed.map((entry) => [`  ${entry[side]}`, printable(entry.path)]);
    return rows.length > 0 && `\n${title}\n${table(rows)}`;
  };
  const sections = [
    section("Conflicts", "index", true),
    section("Staged", "index"),
    section("Not staged", "worktree"),
  ];
  return `${[...heading, ...sections].filter(Boolean).join("\n")}\n`;
}

export const History = z.object({
  commits: z.array(
    z.object({ commit: z.string(), author: z.string(), time: z.string(), subject: z.string() }),
  ),
  truncated: z.optional(z.boolean()),
});

/** Hashes are whole, since the tools take no shorter one. */
export function renderHistory({ commits, truncated }: z.infer<typeof History>): string {
  const rows = commits.map(({ commit, time, author, subject }) =>
    [commit, time.slice(0, 10), author.replace(/ <[^<]*>$/, ""), subject].map(printable),
  );
  const rest = truncated ? "Older commits are left out. Give the last hash as ref to go on.\n" : "";
  return `${table(rows) || "No commits"}\n${rest}`;
}
