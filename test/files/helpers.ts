import { sha256, succeeded } from "../support/gateway.ts";

export const STALE = sha256("a version that nothing has");

/** A fixed seed makes a failure repeat. */
export const runs = (numRuns) => ({ seed: 20_251, numRuns });

export const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));

// Entries of `changes`. `current` is the content that the file is expected to have.
export const create = (path, content, rest) => ({ op: "write", path, fileVersion: null, content, ...rest });
export const rewrite = (path, current, content, rest) =>
  create(path, content, { fileVersion: sha256(current), ...rest });
export const remove = (path, current) => ({ op: "delete", path, fileVersion: sha256(current) });
export const move = (path, current, newPath) => ({
  op: "rename",
  path,
  fileVersion: sha256(current),
  newPath,
});
export const replace = (path, current, oldText, newText) => ({
  op: "edit",
  path,
  fileVersion: sha256(current),
  edits: [{ oldText, newText }],
});

export const apply = (project, changes, rest) => project.call("workspace.files.apply", { changes, ...rest });
export const read = (project, path, rest) => project.call("workspace.files.read", { path, ...rest });
export const stat = (project, path) => project.call("workspace.files.stat", { path });

/** Makes one change through the tool for that `op`, on the current manifest. */
export async function change(project, { op, ...args }) {
  const manifest = op === "edit" ? {} : { manifestVersion: await project.manifestVersion() };
  return project.call(`workspace.files.${op}`, { ...manifest, ...args });
}

export const writeBytes = (project, path, bytes) =>
  project.write(path, bytes.toString("base64"), { encoding: "base64" });

export async function listPages(project, args) {
  const pages = [];
  let after;
  do {
    pages.push(succeeded(await project.call("workspace.files.list", { ...args, after })));
    after = pages.at(-1).nextCursor;
  } while (after !== null);
  return pages;
}

export const listPaths = async (project, args) =>
  (await listPages(project, args)).flatMap((page) => page.files.map((file) => file.path));

export async function readChunks(project, path, encoding) {
  const chunks = [];
  for (let offset = 0; offset !== null; offset = chunks.at(-1).nextOffset) {
    chunks.push(succeeded(await read(project, path, { offset, encoding })));
  }
  return chunks;
}

/** Every file's text, by path. */
export async function contents(project) {
  const paths = await listPaths(project);
  return Object.fromEntries(
    await Promise.all(paths.map(async (path) => [path, String(await project.bytes(path))])),
  );
}

export const numbered = (count, entry) => Array.from({ length: count }, (_, index) => entry(index));
