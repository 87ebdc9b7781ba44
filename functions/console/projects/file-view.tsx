import { isUtf8 } from "node:buffer";
import type { Child } from "hono/jsx";
import { byteSize } from "../../../shared/base/limits.ts";
import { Lines } from "../../../shared/base/lines.ts";
import { asBuffer, counted, formatCount, head } from "../../../shared/base/text.ts";
import type { FileMode } from "../../../shared/files/files.ts";
import { isRtlFile, sourceText } from "../../../shared/sources/source-text.ts";
import { Empty, LinkButton } from "../ui/components.tsx";
import { encodePath, fileUrl, LINES_PER_PART, type Project, projectUrl } from "../ui/project.tsx";
import { highlight } from "./highlight.tsx";

const MAX_LINE_LENGTH = 2000;
/** More text than this in one part is generated code, where colours would only cost time. */
const MAX_COLOURED_LENGTH = 300_000;

/** Returns undefined for a binary file. Bytes that are not UTF-8 are most often an older file's Latin-1. */
export function readText(bytes: Uint8Array): { text: string; encoding: string } | undefined {
  const isUtf16 = ["fffe", "feff"].includes(asBuffer(bytes).toString("hex", 0, 2));
  const encoding = isUtf16 ? "UTF-16" : isUtf8(bytes) ? "UTF-8" : "Latin-1";
  const text = encoding === "Latin-1" ? asBuffer(bytes).toString("latin1") : sourceText(bytes);
  return text.includes("\0") ? undefined : { text, encoding };
}

interface SourceProps {
  lines: Lines;
  first: number;
  last: number;
  coloured: boolean;
  /** What stands at the end of a line. */
  after?: (line: number) => Child;
  /** For an excerpt: where a line's number leads. */
  urlOf?: (line: number) => string;
}

export function Source({ lines, first, last, coloured, after, urlOf }: SourceProps) {
  const rows: Child[] = [];
  let inComment = false;
  for (let number = first; number <= last; number++) {
    const whole = lines.text(number);
    const line = head(whole, MAX_LINE_LENGTH);
    let pieces: Child[] = [line];
    if (coloured) ({ pieces, inComment } = highlight(line, inComment));
    rows.push(
      <div id={urlOf ? undefined : `L${number}`}>
        {/* Thousands of tab stops would trap someone who moves with the Tab key. */}
        <a href={urlOf?.(number) ?? `#L${number}`} tabindex={-1}>
          {number}
        </a>
        <code>
          {pieces}
          {whole !== line && <mark>… {counted(whole.length - line.length, "more character")}</mark>}
          {after?.(number)}
        </code>
      </div>,
    );
  }
  return (
    <div class="scroller" role="group" aria-label="Source" tabindex={0}>
      <div class="source">{rows}</div>
    </div>
  );
}

export function FileView(props: {
  project: Project;
  path: string;
  mode: FileMode;
  bytes: Uint8Array;
  part: number;
}) {
  const { project, path, mode, bytes } = props;
  if (mode === "submodule") {
    return (
      <Empty>
        This is a submodule, at commit <code>{head(asBuffer(bytes).toString(), 40)}</code> of another
        repository. Its files are not in this project.
      </Empty>
    );
  }
  const panel = (facts: string[], content: Child) => (
    <section class="panel">
      <header>
        <span>{[...facts, byteSize(bytes.length)].join(" · ")}</span>
        <a href={projectUrl(project, `download/${encodePath(path)}`)}>Download</a>
      </header>
      {content}
    </section>
  );
  if (bytes.length === 0) return panel([], <Empty>This file is empty.</Empty>);
  const read = readText(bytes);
  if (!read) return panel(["Binary"], <Empty>This file is not text. Download it to open it.</Empty>);

  const lines = new Lines(read.text);
  const parts = Math.ceil(lines.count / LINES_PER_PART);
  const part = Math.min(Math.max(Math.floor(props.part) || 1, 1), parts);
  const first = (part - 1) * LINES_PER_PART + 1;
  const last = Math.min(part * LINES_PER_PART, lines.count);
  const coloured = isRtlFile(path) && lines.start(last + 1) - lines.start(first) <= MAX_COLOURED_LENGTH;
  const link = (to: number, label: string) =>
    to >= 1 && to <= parts && <LinkButton href={`${fileUrl(project, path)}?part=${to}`}>{label}</LinkButton>;
  const pager = parts > 1 && (
    <div class="actions">
      {link(part - 1, "Earlier lines")}
      {link(part + 1, "Later lines")}
      <span class="muted">
        Lines {formatCount(first)} to {formatCount(last)}
      </span>
    </div>
  );
  return (
    <>
      {pager}
      {panel(
        [counted(lines.count, "line"), read.encoding],
        <Source lines={lines} first={first} last={last} coloured={coloured} />,
      )}
      {pager}
    </>
  );
}
