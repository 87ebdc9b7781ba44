import { withSource } from "../git/transfer-helpers.ts";
import { succeeded } from "../support/gateway.ts";

/** Writes files in the draft `fix`, or in another. */
export async function changeDraft({ call }, files, draft = "fix") {
  for (const [path, content] of Object.entries(files)) {
    const read = await call("workspace.files.read", { draft, path });
    // A draft that has not begun starts from the saved files.
    const found = read.error?.code === "NOT_FOUND" ? await call("workspace.files.read", { path }) : read;
    const fileVersion = found.version ?? null;
    const changes = [{ op: "write", path, content, fileVersion }];
    succeeded(await call("workspace.files.apply", { draft, changes }));
  }
}

/** A project that has fetched its source, with the draft `fix`, which adds one file. */
export async function withDraft(host, origin) {
  const scene = await withSource(host, origin);
  succeeded(await scene.fetch());
  await changeDraft(scene.project, { "fix.txt": "one\n" });
  return {
    ...scene,
    change: (files) => changeDraft(scene.project, files),
    publish: (args) => scene.project.call("drafts.publish", { draft: "fix", ...args }),
    branches: () => scene.remote.git(["for-each-ref", "--format=%(refname:short)"]).split("\n"),
  };
}
