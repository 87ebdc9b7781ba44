// Refusals that show a caller enough of the file to get its next edit right.
import { Buffer } from "node:buffer";
import { distance } from "fastest-levenshtein";
import { CallError } from "../base/errors.ts";
import { clip } from "../base/text.ts";

interface FailedEdit {
  path: string;
  index: number;
  /** The file as a byte string, after the edits before this one. */
  searched: string;
}

const COMPARED_LENGTH = 200;

export function* editNotFound({
  path,
  index,
  searched,
  oldText,
  isUtf8,
}: FailedEdit & { oldText: string; isUtf8: boolean }) {
  if (searched.includes("\0")) {
    const message = `edits[${index}].oldText is not in ${path}, which is binary or UTF-16. Save it as UTF-8, or write it whole in base64.`;
    return new CallError("EDIT_NOT_FOUND", message, { path, edit: index, closest: [] });
  }
  const lines = Buffer.from(searched, "latin1").toString().split(/\r?\n/);
  const closest = yield* closestLines(lines, oldText);
  const advice = adviceFor(searched, oldText, isUtf8);
  const shown = closest.map(({ line, text }) => `\n${line}\t${text}`).join("");
  const message = `edits[${index}].oldText is not in ${path}. ${advice}${shown && ` The closest lines:${shown}`}`;
  return new CallError("EDIT_NOT_FOUND", message, { path, edit: index, closest });
}

function adviceFor(searched: string, oldText: string, isUtf8: boolean): string {
  if (!isUtf8 && /\P{ASCII}/u.test(oldText))
    return "The file is not UTF-8, so keep oldText to the ASCII text around the other characters.";
  if (oldText.includes("\n") && searched.includes("\r") && !oldText.includes("\r"))
    return "The file has stray carriage returns, which \\n does not match. Copy oldText exactly, from within one line.";
  return "Copy it exactly from the file, with its spaces and without line numbers.";
}

function* closestLines(lines: string[], oldText: string) {
  const present = new Set(lines);
  const wanted = oldText.split(/\r?\n/).filter((line) => line.trim() !== "");
  // The first line that the file lacks is where the caller's copy went wrong.
  const target = (wanted.find((line) => !present.has(line)) ?? wanted[0] ?? "")
    .trim()
    .slice(0, COMPARED_LENGTH);
  let best: { line: number; text: string; score: number }[] = [];
  for (const [index, line] of lines.entries()) {
    if (index % 256 === 0) yield;
    const text = line.trim();
    if (text === "") continue;
    const score = text.includes(target) ? 0 : distance(target, text.slice(0, COMPARED_LENGTH));
    if (score < (best[2]?.score ?? Infinity))
      best = [...best, { line: index + 1, text: line, score }]
        .toSorted((a, b) => a.score - b.score)
        .slice(0, 3);
  }
  return best.map(({ line, text }) => ({ line, text: clip(text, COMPARED_LENGTH) }));
}

export function editAmbiguous({ path, index, searched, starts }: FailedEdit & { starts: number[] }) {
  let line = 1;
  const lines = starts.map(
    (start, match) => (line += searched.slice(starts[match - 1] ?? 0, start).split("\n").length - 1),
  );
  const message = `edits[${index}].oldText is in ${path} more than once, at lines ${[...new Set(lines)].join(", ")}. Add the text around the one you mean, or set all to true.`;
  return new CallError("EDIT_AMBIGUOUS", message, { path, edit: index, lines });
}
