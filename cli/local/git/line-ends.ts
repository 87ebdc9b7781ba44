// Git's conversion of line ends, where its plumbing does not apply it for us.
import { fileName } from "../../../shared/base/paths.ts";
import { asBuffer, isBinary } from "../../../shared/base/text.ts";
import type { FileChanges } from "../../../shared/files/files.ts";
import { pendingFile } from "../../../shared/files/pending-changes.ts";
import type { Git } from "./program.ts";

/** With more paths than this, the command line could be too long, so the whole index is listed. */
const MAX_NAMED = 100;

/** An attribute's value for each path, such as `set`, `unset` or `unspecified`. */
export function attributeOf(git: Git, name: string, paths: string[]): Map<string, string> {
  const fields =
    paths.length > 0 ? git.records(["check-attr", "-z", "--stdin", name], { input: paths.join("\0") }) : [];
  return new Map(paths.map((path, at) => [path, fields[3 * at + 2] ?? "unspecified"]));
}

/** Left to guess, `git add` keeps CRLF in a file whose index entry has it. `hash-object` reads no index. */
export function keptWithCrlf(git: Git, paths: string[]): string[] {
  if (paths.length === 0) return [];
  const named = paths.length > MAX_NAMED ? [] : paths.map((path) => `:(literal)${path}`);
  const kept = new Set(
    git
      .records(["ls-files", "-z", "--eol", "--", ...named])
      .flatMap(
        (record) =>
          /^i\/(?:crlf|mixed) +w\/\S* +attr\/(?:text=auto[^\t]*| *)\t(.*)$/s.exec(record)?.[1] ?? [],
      ),
  );
  const encodings = attributeOf(
    git,
    "working-tree-encoding",
    paths.filter((path) => kept.has(path)),
  );
  return [...encodings].filter(([, encoding]) => encoding === "unspecified").map(([path]) => path);
}

/** Gives CRLF to the files that `git checkout` would. In doubt a file keeps LF, which Git never takes for a change. */
export function asCheckedOut(git: Git, changes: FileChanges): FileChanges {
  // The attributes are about to change, so those on disk cannot be trusted.
  if (changes.keys().some((path) => fileName(path) === ".gitattributes")) return changes;
  const candidates = [...changes].flatMap(([path, file]) =>
    file && "bytes" in file && file.mode !== "symlink" && !isBinary(file.bytes) && !file.bytes.includes(0x0d)
      ? { path, ...file }
      : [],
  );
  if (candidates.length === 0) return changes;
  const wantsCrlf = crlfRule(
    git,
    candidates.map(({ path }) => path),
  );
  const converted = new Map(changes);
  for (const { path, bytes, mode } of candidates) {
    const text = wantsCrlf(path) && asBuffer(bytes).toString("latin1");
    // By its control characters, Git may take it for binary, and then would not convert it back.
    if (!text || /[^\t\n\f -~\x80-\xff]/.test(text)) continue;
    converted.set(path, pendingFile(path, Buffer.from(text.replaceAll("\n", "\r\n"), "latin1"), mode));
  }
  return converted;
}

function crlfRule(git: Git, paths: string[]): (path: string) => boolean {
  const setting = (name: string) => git.tryRun(["config", "--type=bool-or-str", name]).stdout.trim();
  const autocrlf = setting("core.autocrlf");
  const forText = autocrlf === "true" || (autocrlf !== "input" && setting("core.eol") === "crlf");
  const [texts, olds, eols] = ["text", "crlf", "eol"].map((name) => attributeOf(git, name, paths));
  return (path) => {
    const [text, eol] = [texts?.get(path), eols?.get(path)];
    if (text === "unset" || olds?.get(path) !== "unspecified") return false;
    if (eol === "crlf" || eol === "lf") return eol === "crlf";
    return text === "set" || text === "auto" ? forText : autocrlf === "true";
  };
}
