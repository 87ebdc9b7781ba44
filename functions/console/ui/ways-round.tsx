import { closedWith, HOW_REACHED, waysRound } from "../../../shared/access/overlaps.ts";

/** What switching a tool off takes with it, and what it leaves. `among` are the tools that could be on. */
export function WaysRound({ tool, among }: { tool: string; among: string[] }) {
  const named = (tools: string[]) => tools.filter((name) => among.includes(name)).join(", ");
  const [closed, open] = [named(closedWith(tool)), named(waysRound(tool))];
  if (!closed && !open) return null;
  return (
    <small class="ways-round" data-tool={tool}>
      With {tool} off:{closed && ` it closes ${closed} too.`}
      {open && ` ${open} can still reach the same end. ${HOW_REACHED[tool] ?? ""}`}
    </small>
  );
}
