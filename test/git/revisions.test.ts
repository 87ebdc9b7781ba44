// A ref or a short hash serves for a commit, in a gateway and on a folder.
import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { servedCheckout } from "../cli/local/helpers.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { pushedInto, save, worked } from "../support/git.ts";

const idOf = (type, text) => createHash("sha1").update(`${type} ${text.length}\0${text}`).digest("hex");

/** Two children of HEAD whose hashes share just their first four digits. */
function addLookalikes({ git, feed }) {
  const person = "A <a@example.com> 1700000000 +0000";
  const header = `tree ${git("rev-parse", "HEAD^{tree}")}\nparent ${git("rev-parse", "HEAD")}\nauthor ${person}\ncommitter ${person}\n\n`;
  const seen = new Map();
  for (let number = 0; ; number++) {
    const text = `${header}${number}\n`;
    const id = idOf("commit", text);
    const twin = seen.get(id.slice(0, 4));
    seen.set(id.slice(0, 4), text);
    if (!twin || idOf("commit", twin)[4] === id[4]) continue;
    const ids = [text, twin].map((each) => feed(each, "hash-object", "-t", "commit", "-w", "--stdin").trim());
    ids.forEach((each, at) => git("branch", `Twin${at}`, each));
    return ids;
  }
}

const PLACES = {
  async "a gateway"() {
    const project = await newProject();
    const source = await pushedInto(project, { a: "first" });
    return {
      project,
      source,
      publish: async () => worked(await source.talk("push", "origin", "--tags", "refs/heads/*:refs/heads/*")),
    };
  },
  async "a folder"() {
    const local = await servedCheckout({ a: "first" });
    return { project: local, source: local, publish: async () => {} };
  },
};

test.each(Object.entries(PLACES))("%s takes any ref or a unique short hash for a commit", async (_, open) => {
  const { project, source, publish } = await open();
  const head = source.commit({ a: "second" });
  const twins = addLookalikes(source);
  const [twin, shadowed] = [twins[0], twins[1].slice(0, 9)];
  source.git("tag", "--annotate", "--message=One", "v1", twin);
  source.git("tag", shadowed, head);
  await publish();

  const show = (commit) => project.call("git.show", { commit });
  for (const name of [twin.slice(0, 7), twin.slice(0, 7).toUpperCase(), twin.toUpperCase(), "Twin0", "v1"])
    expect(succeeded(await show(name)).commit).toBe(twin);
  for (const name of ["HEAD", `${twin.slice(0, 7)}~1`, shadowed])
    expect((await show(name)).commit).toBe(head);
  expect((await show(twin.slice(0, 4))).error).toMatchObject({
    code: "INVALID_ARGUMENT",
    details: { candidates: expect.arrayContaining(twins) },
  });
  const file = source.git("rev-parse", "HEAD:a").slice(0, 12);
  for (const name of [file, twin.slice(0, 3), "0".repeat(12), "twin0"])
    expect((await show(name)).error.code).toBe("NOT_FOUND");

  const short = head.slice(0, 7);
  expect((await project.call("git.show.file", { commit: short, path: "a" })).after.content).toBe("second");
  expect((await project.call("git.patch", { commit: "HEAD" })).patch).toContain("+second");
  expect((await project.call("workspace.files.view", { files: [{ path: "a" }], ref: short })).commit).toBe(
    head,
  );

  await save(project, { a: "third" });
  succeeded(await project.call("git.stage", { paths: ["a"] }));
  const commit = (expectedHead) => project.call("git.commit", { message: "Third", expectedHead });
  for (const moved of ["v1", twin.slice(0, 7), "1".repeat(40), "null"])
    expect((await commit(moved)).error.details.reason).toBe("head_moved");
  expect((await commit(twin.slice(0, 4))).error.code).toBe("INVALID_ARGUMENT");
  expect((await commit("absent")).error.code).toBe("NOT_FOUND");
  expect((await commit(short)).changed).toBe(1);
});
