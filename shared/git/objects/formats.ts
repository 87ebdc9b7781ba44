// Git's objects as bytes.
import { Buffer, isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { CallError } from "../../base/errors.ts";
import { comparePaths } from "../../base/paths.ts";
import { asBuffer, decode } from "../../base/text.ts";
import type { FileMode } from "../../files/files.ts";

export const OBJECT_TYPES = ["commit", "tree", "blob", "tag"] as const;
export type ObjectType = (typeof OBJECT_TYPES)[number];

export interface GitObject {
  type: ObjectType;
  bytes: Uint8Array;
}

export const ID_BYTES = 20;
export const NO_OBJECT = "0".repeat(2 * ID_BYTES);

export function objectId(type: ObjectType, bytes: Uint8Array): string {
  return createHash("sha1").update(`${type} ${bytes.length}\0`).update(bytes).digest("hex");
}

export function damaged(cause: string): CallError {
  return new CallError(
    "INVALID_ARGUMENT",
    `${cause} Check the repository with \`git fsck\`, then send it again.`,
  );
}

export interface TreeEntry {
  name: string;
  mode: FileMode | "tree";
  id: string;
}

export const OCTAL_MODES: Record<TreeEntry["mode"], string> = {
  file: "100644",
  executable: "100755",
  symlink: "120000",
  submodule: "160000",
  tree: "40000",
};

/** Early versions of Git stored more permission bits. Only the bits that Git reads today count. */
export function modeOf(octal: string): TreeEntry["mode"] {
  const bits = /^[0-7]{5,6}$/.test(octal) ? Number.parseInt(octal, 8) : 0;
  const kind = bits >> 12;
  if (kind === 0o10) return bits & 0o100 ? "executable" : "file";
  if (kind === 0o04) return "tree";
  if (kind === 0o12) return "symlink";
  if (kind === 0o16) return "submodule";
  throw damaged("A tree holds an unknown file mode.");
}

export function parseTree(tree: Uint8Array): TreeEntry[] {
  const bytes = asBuffer(tree);
  // Two conversions of the whole cost much less than three for each entry.
  const [text, hex] = [bytes.toString("latin1"), bytes.toString("hex")];
  const entries: TreeEntry[] = [];
  for (let start = 0; start < text.length;) {
    const space = text.indexOf(" ", start);
    const idStart = text.indexOf("\0", space) + 1;
    const end = idStart + ID_BYTES;
    if (space === -1 || idStart === 0 || end > text.length) throw damaged("A tree is cut short.");
    const name = text.slice(space + 1, idStart - 1);
    entries.push({
      name: /[\x80-\xff]/.test(name) ? decodeName(bytes.subarray(space + 1, idStart - 1)) : name,
      mode: modeOf(text.slice(start, space)),
      id: hex.slice(2 * idStart, 2 * end),
    });
    start = end;
  }
  return entries;
}

/** A name that is not UTF-8 gets a control character, so that no saved file can ever have it. */
export const decodeName = (name: Uint8Array): string =>
  isUtf8(name) ? decode(name) : decode(name).replaceAll("\ufffd", "\x1a");

/** Git sorts a folder as if its name ended in a slash. */
export const sortName = ({ name, mode }: TreeEntry): string => (mode === "tree" ? `${name}/` : name);

export function encodeTree(entries: TreeEntry[]): Uint8Array {
  const parts = entries
    .toSorted((a, b) => comparePaths(sortName(a), sortName(b)))
    .flatMap(({ name, mode, id }) => [Buffer.from(`${OCTAL_MODES[mode]} ${name}\0`), Buffer.from(id, "hex")]);
  return Buffer.concat(parts);
}

export interface Commit {
  tree: string;
  parents: string[];
  /** The author, as `Name <email>`. */
  author: string;
  /** In seconds, as Git counts. */
  authorTime: number;
  commitTime: number;
  message: string;
}

export function parseCommit(bytes: Uint8Array): Commit {
  const text = decode(bytes);
  const head = /^tree ([0-9a-f]{40})\n((?:parent [0-9a-f]{40}\n)*)author ([^\n]*)\ncommitter ([^\n]*)\n/.exec(
    text,
  );
  if (!head) throw damaged("A commit lacks its tree, author or committer.");
  const [whole, tree = "", parents = "", author = "", committer = ""] = head;
  const blankLine = text.indexOf("\n\n", whole.length - 1);
  return {
    tree,
    parents: parents.match(/[0-9a-f]{40}/g) ?? [],
    author: author.slice(0, author.lastIndexOf(">") + 1),
    authorTime: timeOf(author),
    commitTime: timeOf(committer),
    message: blankLine === -1 ? "" : text.slice(blankLine + 2),
  };
}

const timeOf = (signature: string) => Number(/> (\d{1,11}) \S+$/.exec(signature.slice(-40))?.[1] ?? 0);

export interface Author {
  name: string;
  email: string;
}

export function signatureOf({ name, email }: Author): string {
  const plain = (text: string) => text.replaceAll(/[<>\p{Cc}]/gu, "").trim();
  return `${plain(name) || plain(email)} <${plain(email)}>`;
}

export function encodeCommit(
  tree: string,
  parents: string[],
  author: Author,
  message: string,
  committer = author,
) {
  const now = `${Math.floor(Date.now() / 1000)} +0000`;
  const headers = [
    `tree ${tree}`,
    ...parents.map((parent) => `parent ${parent}`),
    `author ${signatureOf(author)} ${now}`,
    `committer ${signatureOf(committer)} ${now}`,
  ];
  return Buffer.from(`${headers.join("\n")}\n\n${message}${message.endsWith("\n") ? "" : "\n"}`);
}

export interface ObjectLink {
  id: string;
  type: ObjectType;
}

export function tagTarget(tag: Uint8Array): ObjectLink {
  const [, id, named] = /^object ([0-9a-f]{40})\ntype (\w+)\n/.exec(decode(tag.subarray(0, 64))) ?? [];
  const type = OBJECT_TYPES.find((each) => each === named);
  if (!id || !type) throw damaged("A tag names no object.");
  return { id, type };
}

/** Git fails a whole clone over a tag that it cannot read. */
export function requireTagName(tag: Uint8Array): void {
  if (tag.length < 64 || !/^[^\n]*\n[^\n]*\ntag [^\n]*\n/.test(decode(tag)))
    throw damaged("A tag lacks its name.");
}

/** The objects that a tree needs. A submodule's commit is not one of them. */
export function treeLinks(entries: TreeEntry[]): ObjectLink[] {
  return entries
    .filter(({ mode }) => mode !== "submodule")
    .map(({ id, mode }) => ({ id, type: mode === "tree" ? "tree" : "blob" }));
}

/** An object is stored only together with all that it refers to. */
export interface Objects {
  describe(id: string): { type: ObjectType; size: number } | undefined;
  /** The IDs that start with these hex digits, of which there are at least four. */
  startingWith(digits: string): string[];
  read(id: string): GitObject;
  write(type: ObjectType, bytes: Uint8Array): string;
}
