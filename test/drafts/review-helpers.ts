import { succeeded } from "../support/gateway.ts";

export const draft = "fix";

/** Writes files in the draft. Null deletes one. */
export async function change({ call }, files) {
  const inDraft = await call("workspace.files.list", { draft });
  const listing = inDraft.error ? succeeded(await call("workspace.files.list")) : inDraft;
  const changes = Object.entries(files).map(([path, content]) => ({
    path,
    fileVersion: listing.files.find((file) => file.path === path)?.version ?? null,
    ...(content === null ? { op: "delete" } : { op: "write", content }),
  }));
  succeeded(await call("workspace.files.apply", { draft, changes }));
}

export const reviewOf = async ({ call }, offset) => succeeded(await call("drafts.review", { draft, offset }));

export async function commitAll({ call }) {
  succeeded(await call("git.stage", { paths: ["."] }));
  succeeded(await call("git.commit", { message: "Start" }));
}
