// A patch as files and numbered lines.

export interface DiffLine {
  kind: "same" | "added" | "removed" | "hunk";
  /** With its leading mark. */
  text: string;
  old?: number;
  new?: number;
}

export interface FilePatch {
  path: string;
  /** Its earlier path, if it was renamed. */
  from?: string;
  /** Such as "new file" or "new mode 100755". */
  modes: string[];
  isBinary: boolean;
  lines: DiffLine[];
}

const unquoted = (name: string) =>
  name.startsWith('"') ? name.slice(1, -1).replaceAll(/\\(["\\])/g, "$1") : name;

function numbered(lines: string[]): DiffLine[] {
  let [before, after] = [0, 0];
  return lines.map((text) => {
    if (text.startsWith("+")) return { kind: "added", text, new: after++ };
    if (text.startsWith("-")) return { kind: "removed", text, old: before++ };
    if (text.startsWith(" ")) return { kind: "same", text, old: before++, new: after++ };
    const [, from, to] = /^@@ -(\d+)\S* \+(\d+)/.exec(text) ?? [];
    if (from) [before, after] = [Number(from), Number(to)];
    return { kind: "hunk", text };
  });
}

function parseFile(section: string): FilePatch {
  const [names = "", ...lines] = section.replace(/\n$/, "").split("\n");
  const start = lines.findIndex((line) => line.startsWith("@@"));
  const header = start === -1 ? lines : lines.slice(0, start);
  const [from, to] = ["rename from ", "rename to "].map((label) =>
    header.find((line) => line.startsWith(label))?.slice(label.length),
  );
  return {
    // Without a rename, the header's `a/path b/path` has two halves of one length.
    path: to === undefined ? unquoted(names.slice((names.length + 1) / 2)).slice(2) : unquoted(to),
    from: from && unquoted(from),
    modes: header
      .filter((line) => /^(?:new|old|deleted) (?:file )?mode /.test(line))
      .map((line) => line.replace(" file mode 100644", " file")),
    isBinary: header.includes("GIT binary patch"),
    lines: start === -1 ? [] : numbered(lines.slice(start)),
  };
}

// Not /^/m, which would also match after a carriage return in a file's own line.
export const parsePatch = (patch: string): FilePatch[] =>
  patch
    .split(/(?<=^|\n)diff --git /)
    .slice(1)
    .map(parseFile);
