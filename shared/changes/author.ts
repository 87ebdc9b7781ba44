import { z } from "zod";
import type { Connection } from "../access/connections.ts";
import type { Admission } from "../call/messages.ts";

/** Who made a change, through which app or token, and with which tool. */
export const changeAuthor = z.object({
  user: z.object({ id: z.string(), name: z.string(), email: z.string() }),
  via: z.string(),
  tool: z.string(),
});
export type ChangeAuthor = z.output<typeof changeAuthor>;

/** A hook's or a Slack link's own name does not say what it is. */
export function viaOf({ kind, name }: Pick<Connection, "kind" | "name">): string {
  if (kind === "session") return "console";
  if (kind === "hook") return `${name} (hook)`;
  return kind === "slack" ? `${name} (Slack)` : name;
}

export const authorOf = ({ userId, author, via }: Admission, tool: string): ChangeAuthor => ({
  user: { id: userId, name: author.name, email: author.email },
  via,
  tool,
});

/** For what a runtime saves before anyone has typed in it. */
export const unnamedAuthor = (userId: string): ChangeAuthor => ({
  user: { id: userId, name: "", email: "" },
  via: "terminal",
  tool: "terminal",
});
