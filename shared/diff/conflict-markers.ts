// Reads back the conflicts that a merge has marked in a text.

export interface MarkedConflict {
  /** The line of its first marker, from 1. */
  line: number;
  ours: string;
  theirs: string;
}

export const CHOICES = ["ours", "theirs", "both"] as const;
export type Choice = (typeof CHOICES)[number];

/** The line of the first marker that opens or closes a conflict. A line of `=` alone may be a heading's rule. */
export function firstMarkerLine(text: string): number | undefined {
  const at = text.split("\n").findIndex((line) => /^(?:<{7,}|>{7,})(?:\s|$)/.test(line));
  return at === -1 ? undefined : at + 1;
}

/** The text as its agreed parts and its conflicts. Undefined if the markers do not say where each side ends. */
export function splitAtConflicts(text: string): (string | MarkedConflict)[] | undefined {
  const parts: (string | MarkedConflict)[] = [];
  let open: { line: number; size: number; ours?: string } | undefined;
  let held = "";
  for (const [at, line] of text.split(/(?<=\n)/).entries()) {
    const marker = /^(?:<{7,}(?= )|={7,}(?=\r?\n)|>{7,}(?= ))/.exec(line)?.[0];
    if (!marker || (open ? marker.length !== open.size : marker.startsWith("="))) {
      held += line;
      continue;
    }
    if (!open && marker.startsWith("<")) {
      parts.push(held);
      open = { line: at + 1, size: marker.length };
    } else if (open && open.ours === undefined && marker.startsWith("=")) open.ours = held;
    else if (open?.ours !== undefined && marker.startsWith(">")) {
      parts.push({ line: open.line, ours: open.ours, theirs: held });
      open = undefined;
    } else return undefined;
    held = "";
  }
  return open ? undefined : [...parts, held];
}

/** The text with a choice in place of each conflict, in order. Undefined unless there is one for each. */
export function withChoices(text: string, choices: Choice[]): string | undefined {
  const parts = splitAtConflicts(text);
  if (parts?.length !== 2 * choices.length + 1) return undefined;
  const chosen = parts.map((part, at) => {
    if (typeof part === "string") return part;
    const choice = choices[(at - 1) / 2];
    return (choice === "theirs" ? "" : part.ours) + (choice === "ours" ? "" : part.theirs);
  });
  return chosen.join("");
}
