// One file of a patch, unified or side by side.
import type { Child } from "hono/jsx";
import { counted, head } from "../../../shared/base/words.ts";
import type { LineState } from "../../../shared/coverage/lines.ts";
import { type MarkedLine, type Pair, pairLines } from "./changed-words.ts";
import { LineMark } from "./line-mark.tsx";
import { type DiffLine, type FilePatch, parsePatch } from "./parse-patch.ts";
import { visible } from "./visible.tsx";

const MAX_LINE_LENGTH = 2000;
const CONTEXT = 3;

export type Side = "old" | "new";

export interface DiffOptions {
  sideBySide?: boolean;
  /** Where a line's number leads, to comment on it. */
  commentUrl?: (side: Side, line: number) => string;
  /** What stands below lines, such as comments. One whose line is not in the patch comes at the end. */
  below?: { side: Side; line: number; content: Child }[];
  /** The page with all of the file's lines. */
  wholeUrl?: string;
  /** What coverage knows of added lines, by their numbers. */
  marks?: Map<number, LineState>;
}

function Code({ line, marks }: Pick<DiffOptions, "marks"> & { line: MarkedLine }) {
  const { kind, text: whole, pieces } = line;
  const state = kind === "added" ? marks?.get(line.new ?? 0) : undefined;
  const text = head(whole, MAX_LINE_LENGTH);
  const Changed = kind === "added" ? "ins" : "del";
  const all = pieces ?? [{ text: text.slice(1), isChanged: false }];
  return (
    <code>
      {text[0]}
      {all.map((piece, at) => {
        const shown = visible(at === all.length - 1 ? piece.text.replace(/\r$/, "") : piece.text);
        return piece.isChanged ? <Changed>{shown}</Changed> : shown;
      })}
      {text.endsWith("\r") && kind !== "same" && <small title="Carriage return"> CR</small>}
      {whole !== text && <mark>… {counted(whole.length - text.length, "more character")}</mark>}
      {state && <LineMark state={state} />}
    </code>
  );
}

function LineNumber({ line, side, commentUrl }: DiffOptions & { line?: DiffLine; side: Side }) {
  const number = line?.[side];
  // An unchanged line is commented on as the draft has it.
  if (number === undefined || !commentUrl || (side === "old" && line?.kind === "same"))
    return <span>{number}</span>;
  const label = `Comment on ${side === "old" ? "removed " : ""}line ${number}`;
  return (
    <a href={commentUrl(side, number)} aria-label={label}>
      {number}
    </a>
  );
}

function Row({ pair: { left, right }, ...options }: DiffOptions & { pair: Pair }) {
  const line = left ?? right;
  if (!line) return null;
  const { commentUrl, marks } = options;
  if (!options.sideBySide || line.kind === "hunk") {
    return (
      <div class={`line ${line.kind}`}>
        <LineNumber line={line} side="old" commentUrl={commentUrl} />
        <LineNumber line={line} side="new" commentUrl={commentUrl} />
        <Code line={line} marks={marks} />
      </div>
    );
  }
  const half = (own: MarkedLine | undefined, side: Side) => (
    <div class={`line ${own?.kind ?? "absent"}`}>
      <LineNumber line={own} side={side} commentUrl={commentUrl} />
      {own && <Code line={own} marks={marks} />}
    </div>
  );
  return (
    <div class="halves">
      {half(left, "old")}
      {half(right, "new")}
    </div>
  );
}

/** In a unified diff, a change has one line in each row: first all that it removes. */
function rowsOf(lines: DiffLine[], sideBySide = false): Pair[] {
  const rows: Pair[] = [];
  let changed: DiffLine[] = [];
  for (const line of [...lines, undefined]) {
    if (line && line.kind !== "same" && !line.text.startsWith("@")) {
      changed.push(line);
      continue;
    }
    const { removed = [], added = [], hunk: remarks = [] } = Object.groupBy(changed, ({ kind }) => kind);
    const pairs = pairLines(removed, added);
    const marked = [...pairs.flatMap(({ left }) => left ?? []), ...pairs.flatMap(({ right }) => right ?? [])];
    for (const row of sideBySide ? pairs : marked.map((left) => ({ left }))) rows.push(row);
    // Git's remark on a missing line end belongs to the side that it follows.
    for (const remark of remarks) {
      const owner = changed[changed.indexOf(remark) - 1]?.kind;
      rows.push({ left: { ...remark, text: owner ? `${remark.text} (the ${owner} line)` : remark.text } });
    }
    if (line) rows.push({ left: line, right: line });
    changed = [];
  }
  return rows;
}

function Lines({ lines, ...options }: DiffOptions & { lines: DiffLine[] }) {
  const { below = [], wholeUrl } = options;
  const rows = rowsOf(lines, options.sideBySide).map((pair) => ({
    pair,
    notes: below.filter(({ side, line }) => (pair.left?.[side] ?? pair.right?.[side]) === line),
  }));
  const isAnchor = ({ pair: { left }, notes }: (typeof rows)[number]) =>
    notes.length > 0 || (left?.kind !== "same" && left?.kind !== "hunk");
  const isFar = (at: number) => !rows.slice(Math.max(at - CONTEXT, 0), at + CONTEXT + 1).some(isAnchor);
  const under = ({ content }: { content: Child }) => <aside>{content}</aside>;

  const shown: Child[] = [];
  let far: Pair[] = [];
  function fold() {
    const content = far.map((pair) => <Row pair={pair} {...options} />);
    const count = far.filter(({ left }) => left?.kind === "same").length;
    const folded = (
      <details>
        <summary>{counted(count, "unchanged line")}</summary>
        {content}
      </details>
    );
    // The page of a whole file folds nothing.
    shown.push(count > 1 && wholeUrl !== undefined ? folded : content);
    far = [];
  }
  for (const [at, { pair, notes }] of rows.entries()) {
    if (isFar(at)) far.push(pair);
    else {
      if (far.length > 0) fold();
      shown.push(<Row pair={pair} {...options} />, notes.map(under));
    }
  }
  if (far.length > 0) fold();
  const placed = new Set(rows.flatMap(({ notes }) => notes));
  return (
    <div class="diff">
      {shown}
      {below.filter((note) => !placed.has(note)).map(under)}
    </div>
  );
}

interface FileDiffProps extends DiffOptions {
  file: FilePatch;
  id?: string;
  /** More for its header. */
  details?: Child;
  note?: Child;
}

export function FileDiff({ file, id, details, note, ...options }: FileDiffProps) {
  const { path, from, modes, isBinary, lines } = file;
  return (
    <section class="panel" id={id}>
      <header>
        <span>
          {from !== undefined && <>{visible(from)} → </>}
          <strong>{visible(path)}</strong>
        </span>
        <span class="actions">
          {modes.join(" · ")}
          {details}
          {options.wholeUrl && lines.some(({ kind }) => kind === "same") && (
            <a href={options.wholeUrl}>Whole file</a>
          )}
        </span>
      </header>
      {note && <p>{note}</p>}
      {isBinary && <p>Not shown: it is binary or UTF-16, or is over 1 MiB.</p>}
      <Lines lines={lines} {...options} />
    </section>
  );
}

export const fileDiffs = (patch: string): Child[] =>
  parsePatch(patch).map((file) => <FileDiff file={file} />);
