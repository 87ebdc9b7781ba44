import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { KiB } from "../base/limits.ts";
import { withLineFeeds } from "../base/lines.ts";
import { map } from "../base/pacer.ts";
import { fitText, PAGE_BUDGET, takeFitting, wireCost } from "../base/response-budget.ts";
import { clip, decode, isBinary, SNIFFED_BYTES } from "../base/text.ts";
import type { FileEntry, Files } from "./files.ts";
import { readableFile, requireTextSize, requireLineRange } from "./refusals.ts";

export interface ViewRequest {
  path: string;
  startLine?: number;
  endLine?: number;
}

/** A file's lines, or a `note` that it is binary, or its own `error`. */
export const fileView = z
  .object({
    path: z.string(),
    version: z.string(),
    text: z.string(),
    totalLines: z.int(),
    nextLine: z.int().nullable(),
    lossy: z.boolean(),
    truncated: z.boolean(),
    binary: z.boolean(),
    note: z.string(),
    error: z.object({ code: z.string(), message: z.string() }),
  })
  .partial()
  .required({ path: true });

type FileView = z.output<typeof fileView>;

/** A file's view without its text, and the numbered lines that were asked for. */
interface Selection {
  view: FileView;
  firstLine: number;
  lines: string[];
}

/** Below the response cap, so that one view stays within what chat clients pass to their model. */
const TEXT_BUDGET = 96 * KiB;
/** More lines than this cannot fit, since each costs at least its number and line end. */
const MAX_LINES = TEXT_BUDGET / 8;
/** Reserved for each file, for some of its text or for saying that it did not fit. */
const LEAST_SHARE = KiB;
const LINK_NOTE = "This is a link, which is never followed. Its text is its target.";

export function* viewFiles(files: Files, requests: ViewRequest[]) {
  const all = yield* map(requests, (request) => select(files, request));
  const frames = takeFitting(
    all.map(({ view }) => ({ ...view, text: "", truncated: true })),
    Infinity,
    PAGE_BUDGET - requests.length * LEAST_SHARE,
  ).taken;
  const selections = all.slice(0, frames.length);
  const leftOut = requests.slice(frames.length).map(didNotFit);
  let budget = Math.min(TEXT_BUDGET, PAGE_BUDGET - wireCost([...frames, ...leftOut]));

  // The shortest go first, so that what they leave of their equal share goes to the longer ones.
  const needs = selections.map((selection) => ({
    selection,
    need: selection.lines.reduce((sum, line) => sum + line.length, 0),
  }));
  const waiting = needs.filter(({ need }) => need > 0).toSorted((a, b) => a.need - b.need);
  for (const [index, { selection }] of waiting.entries()) {
    fill(selection, Math.floor(budget / (waiting.length - index)));
    budget -= wireCost(selection.view.text);
  }
  return [...selections.map(({ view }) => view), ...leftOut];
}

/** Only very long paths lead here, so the path is shortened. */
function didNotFit({ path }: ViewRequest): FileView {
  const message = "The paths before this one filled the reply. View it in another call.";
  return { path: clip(path), error: { code: "COMPLEXITY_LIMIT_EXCEEDED", message } };
}

function fill({ view, firstLine, lines }: Selection, budget: number): void {
  const whole = takeFitting(lines, Infinity, budget).taken;
  const text = whole.join("");
  // Only a single line can be too long: it is cut, so that a reader still gets past it.
  view.text = fitText(text, budget);
  if (view.text.length < text.length) view.truncated = true;
  const next = firstLine + whole.length;
  view.nextLine = next > (view.totalLines ?? 0) ? null : next;
}

function select(files: Files, { path, startLine = 1, endLine = Infinity }: ViewRequest): Selection {
  const withoutLines = (view: FileView) => ({ view, firstLine: startLine, lines: [] });
  try {
    const file = readableFile(files, path);
    const note = binaryNote(files, file);
    if (note) return withoutLines({ path, version: file.version, binary: true, note });
    requireTextSize(path, file.byteLength);

    const lines = withLineFeeds(decode(files.bytes(file))).split(/\r?\n/);
    if (lines.at(-1) === "") lines.pop();
    requireLineRange(path, lines.length, startLine, endLine);
    const view = {
      path,
      version: file.version,
      text: "",
      totalLines: lines.length,
      nextLine: null,
      ...(file.mode === "symlink" && { note: LINK_NOTE }),
    };
    const wanted = lines.slice(startLine - 1, Math.min(endLine, startLine + MAX_LINES));
    return {
      view: file.isUtf8 ? view : { ...view, lossy: true },
      firstLine: startLine,
      lines: wanted.map((line, index) => `${startLine + index}\t${line}\n`),
    };
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    return withoutLines({ path, error: { code: error.failure.code, message: error.message } });
  }
}

export function binaryNote(files: Files, file: FileEntry): string | undefined {
  const start = files.bytes(file, 0, SNIFFED_BYTES);
  if (!isBinary(start)) return undefined;
  const isUtf16 = (start[0] === 0xff && start[1] === 0xfe) || (start[0] === 0xfe && start[1] === 0xff);
  const kind = isUtf16 ? "UTF-16 text, which shows here once it is saved as UTF-8" : "a binary file";
  return `This is ${kind}. Its bytes can be read only as base64, or downloaded in the console.`;
}
