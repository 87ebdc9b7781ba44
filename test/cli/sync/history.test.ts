import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { MiB } from "../../../shared/base/limits.ts";
import { commitIn, newCheckout, remoteUrl, save, worked } from "../../support/git.ts";
import { Home, numberedFiles, snapshot } from "../harness.ts";

const home = new Home();
const served = newCheckout("trunk");
let server;
// With --host, all of this passes the proxy.
beforeAll(async () => {
  served.commit({ "top.sv": "module top; endmodule\n" }, "Begin");
  server = await home.serve([served.folder, "--host", "127.0.0.1"]);
});
afterAll(() => home.remove());

function projectOf(projectId) {
  const call = (tool, args) =>
    server
      .call(tool, {
        projectId,
        ...(/^git|apply$|stat$/.test(tool) && { generation: 1 }),
        ...args,
      })
      .catch((error) => (tool.endsWith(".stat") ? {} : Promise.reject(error)));
  return {
    projectId,
    call,
    url: remoteUrl({ projectId, organization: { origin: server.url } }, server.token),
    text: async (path) => (await call("workspace.files.read", { path })).content,
    changes: async () =>
      (await call("git.status")).entries.map(({ path, worktree }) => `${worktree} ${path}`),
  };
}

async function push({ folder }, flags = [], env = {}) {
  const { json, stdout, stderr, status } = await home.run(["push", folder, "--json", ...flags], { env });
  return { ...json, output: stdout + stderr, status, project: projectOf(json.projectId) };
}
const pull = async (folder, ...flags) => (await home.run(["pull", folder, "--json", ...flags])).json;

function checkoutOf(...commits) {
  const checkout = newCheckout();
  for (const files of commits) checkout.commit(files);
  return checkout;
}

function copyOf(source, ...options) {
  const copy = newCheckout();
  rmSync(join(copy.folder, ".git"), { recursive: true });
  source.git("config", "uploadpack.allowFilter", "true");
  copy.git("clone", ...options, `file://${source.folder}`, ".");
  return copy;
}

test("a clean checkout arrives with nothing modified, and its files come back", async () => {
  const library = checkoutOf({ "cell.v": "1" });
  const files = { "run.sh": { executable: "#!/bin/sh\n" }, link: { target: "run.sh" }, crlf: "a\r\n" };
  const checkout = checkoutOf({ ...files, "big.bin": randomBytes(3 * MiB) });
  checkout.git("-c", "protocol.file.allow=always", "submodule", "add", library.folder, "lib");
  const head = checkout.commit({});
  checkout.git("tag", "--annotate", "--message=One", "v1", "HEAD~");
  checkout.git("tag", "elsewhere", checkout.git("commit-tree", "-m", "Aside", "HEAD^{tree}"));

  const { project, ...pushed } = await push(checkout);
  expect(pushed).toMatchObject({ saved: 6, history: { sent: true, branch: "main", commits: 2, tags: 1 } });
  expect(pushed.skipped).toEqual([{ path: "lib", reason: expect.stringContaining("submodule") }]);
  expect(await project.call("git.status")).toMatchObject({ head, total: 0 });
  expect(await push(checkout)).toMatchObject({ saved: 0, deleted: 0, history: { sent: true, commits: 0 } });
  expect(await pull(checkout.folder)).toMatchObject({ saved: 0, conflicts: [] });

  const copy = join(home.path, "copy");
  expect(await pull(copy, "--project", pushed.slug)).toMatchObject({ saved: 5, skipped: [{ path: "lib" }] });
  expect(readFileSync(join(copy, "big.bin")).equals(readFileSync(join(checkout.folder, "big.bin")))).toBe(
    true,
  );
  expect(await push({ folder: copy })).toMatchObject({ saved: 0, deleted: 0, skipped: [] });

  checkout.git("-C", "lib", "commit", "--allow-empty", "--message=On");
  await push(checkout);
  expect(await project.changes()).toEqual(["modified lib"]);
});

test("uncommitted changes arrive as such, push after push", async () => {
  const checkout = checkoutOf({ edited: "1", gone: "1", back: "1", dropped: "1" });
  checkout.write({ edited: "2", gone: null, new: "1", private: "1", ".git/info/exclude": "private" });
  const { project } = await push(checkout);
  expect(await project.changes()).toEqual(["modified edited", "deleted gone", "untracked new"]);

  checkout.commit({ edited: "3", back: "2", dropped: null, brief: "1" });
  checkout.write({ back: "1", dropped: "again", brief: null });
  expect(await push(checkout)).toMatchObject({ status: 0, history: { commits: 1 } });
  expect(await project.changes()).toEqual(["modified back", "deleted brief", "untracked dropped"]);
});

test("history joins files that were pushed without it, and undoes none of the project's changes", async () => {
  const checkout = newCheckout("master");
  checkout.commit({ same: "1", edited: "1", deleted: "1", both: "1" });
  const { project, history } = await push(checkout, ["--no-history"]);
  expect([history, (await project.call("git.status")).head]).toEqual([undefined, null]);
  await save(project, { edited: "theirs", deleted: null, both: "theirs" });

  checkout.commit({ both: "ours" });
  expect(await push(checkout)).toMatchObject({
    conflicts: [{ path: "both" }],
    history: { projectBranch: "master" },
  });
  expect(await project.changes()).toEqual(["modified both", "deleted deleted", "modified edited"]);
  expect(await project.text("both")).toBe("theirs");
  expect(await pull(checkout.folder)).toMatchObject({ saved: 1, deleted: 1, conflicts: [{ path: "both" }] });
});

test("diverged history stays, and goes once it is merged", async () => {
  const checkout = checkoutOf({ ours: "1", theirs: "1" });
  const { project } = await push(checkout);
  const head = await commitIn(project, { theirs: "2" });
  checkout.commit({ ours: "2" });
  const { output, ...pushed } = await push(checkout);
  expect(pushed).toMatchObject({ status: 0, saved: 1, history: { sent: false } });
  expect(output).toContain(`git pull ${server.url}/git/${project.projectId} main`);
  expect((await project.call("git.status")).head).toBe(head);

  worked(await checkout.talk("pull", "--no-rebase", "--no-edit", project.url, "main"));
  expect(await push(checkout)).toMatchObject({ status: 0, history: { sent: true, commits: 2 } });
  expect(await project.changes()).toEqual([]);
});

test("another branch is sent without switching the project, and a moved tag is left", async () => {
  const checkout = checkoutOf({ a: "1" });
  checkout.git("tag", "nightly");
  const { project } = await push(checkout);
  checkout.git("switch", "--create", "fix");
  const commit = checkout.commit({ a: "2" });
  checkout.git("tag", "--force", "nightly");
  expect((await push(checkout)).output).toMatch(/has another nightly[^]*stays on main, not fix/);
  expect((await project.call("git.refs")).refs).toContainEqual({ name: "fix", type: "branch", commit });
  expect(await project.changes()).toEqual(["modified a"]);
});

test("a linked worktree sends its own branch, and a sparse one deletes nothing", async () => {
  const folder = join(home.path, "linked");
  const checkout = checkoutOf({ "in/a": "1", "out/b": "1" });
  checkout.git("worktree", "add", folder);
  checkout.git("-C", folder, "sparse-checkout", "set", "in");
  const { project } = await push({ folder });
  expect(await project.call("git.status")).toMatchObject({ branch: "linked", total: 0 });
});

test("what Git converts on checkout is no change", async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 4\n`;
  const source = checkoutOf({
    ".gitattributes": "*.hex filter=lfs -text\n",
    "rom.hex": pointer,
    clean: "a\n",
    edited: "a\n",
    dos: "a\r\n",
    tool: { executable: "" },
  });
  const checkout = copyOf(source, "--config", "core.autocrlf=true");
  checkout.git("config", "core.fileMode", "false");
  checkout.write({ edited: "a\r\nb\r\n", "rom.hex": "cafe", tool: "" });
  const { project, skipped } = await push(checkout);
  expect(skipped).toEqual([{ path: "rom.hex", reason: expect.stringContaining("LFS") }]);
  expect([await project.changes(), await project.text("edited")]).toEqual([["modified edited"], "a\nb\n"]);

  await save(project, { clean: "theirs\n" });
  expect(await pull(checkout.folder)).toMatchObject({ saved: 1, conflicts: [] });
  expect(readFileSync(join(checkout.folder, "rom.hex"), "utf8")).toBe("cafe");
});

test("a push does not take back the line endings or the mode that a pull brought", async () => {
  const checkout = copyOf(checkoutOf({ "run.sh": "a\n", "dos.v": "a\n" }), "--config", "core.autocrlf=true");
  checkout.git("config", "core.fileMode", "false");
  const { project } = await push(checkout);
  await save(project, { "dos.v": "b\r\n", "next.v": "b\r\n" });
  const { version } = await project.call("workspace.files.stat", { path: "run.sh" });
  await project.call("workspace.files.apply", {
    changes: [{ op: "write", path: "run.sh", fileVersion: version, content: "a\n", mode: "executable" }],
  });
  expect(await pull(checkout.folder)).toMatchObject({ saved: 3, conflicts: [] });
  await save(project, { "next.v": "c\r\n" });

  expect(await push(checkout)).toMatchObject({ saved: 0, conflicts: [] });
  expect(await push(checkout)).toMatchObject({ saved: 0, conflicts: [] });
  expect(await project.call("workspace.files.stat", { path: "run.sh" })).toMatchObject({
    mode: "executable",
  });
  expect(await project.text("dos.v")).toBe("b\r\n");

  checkout.git("commit", "--message", "Take it", "dos.v");
  expect(await push(checkout)).toMatchObject({ saved: 1, conflicts: [] });
  expect(await project.text("dos.v")).toBe("b\n");
});

test("a large file that only the project changed is not called too large to push", async () => {
  const rom = (digit) => ({ "rom.hex": digit.repeat(MiB + 1) });
  const checkout = checkoutOf(rom("0"));
  const { project } = await push(checkout);
  const other = copyOf(checkout);
  other.commit(rom("1"));
  expect(await push(other, ["--project", project.projectId])).toMatchObject({ saved: 1 });
  expect(await push(checkout)).toMatchObject({ saved: 0, skipped: [], conflicts: [] });
});

test("the checkout's own programs and rewrites play no part, and the token shows nowhere", async () => {
  const checkout = checkoutOf({ ".gitattributes": "* filter=own", a: "1\r\n" });
  const [ran, calls] = [join(home.path, "ran"), join(home.path, "calls")];
  const program = { executable: `#!/bin/sh\ntouch ${ran}\n` };
  const realGit = checkout.git("--exec-path");
  checkout.write({
    a: "2\r\n",
    ".git/hooks/pre-push": program,
    ".git/bin/git": { executable: `#!/bin/sh\necho "$@" >> ${calls}\nexec ${realGit}/git "$@"\n` },
  });
  for (const key of ["core.fsmonitor", "credential.helper", "filter.own.clean"])
    checkout.git("config", key, join(checkout.folder, ".git/hooks/pre-push"));
  checkout.git("config", `url.${server.url}/elsewhere/.insteadOf`, server.url);
  const before = snapshot(checkout.folder);

  const env = {
    PATH: `${checkout.folder}/.git/bin:${process.env.PATH}`,
    GIT_TRACE_CURL: calls,
    GIT_TRACE_REDACT: "0",
  };
  const { history, output } = await push(checkout, [], env);
  expect(history.sent).toBe(true);
  expect(existsSync(ran)).toBe(false);
  expect(snapshot(checkout.folder)).toEqual(before);
  expect(readFileSync(calls, "utf8")).toContain("push --quiet");
  expect(output + readFileSync(calls, "utf8")).not.toContain(server.token);
});

describe("the files go without the history, and one line says why:", () => {
  const two = () => checkoutOf({ "rtl/a": "1" }, { "rtl/a": "2" });
  const after = (checkout, change) => (change(checkout), checkout);
  const cases = {
    "no commits": () => after(newCheckout(), ({ write }) => write({ a: "1" })),
    "no branch": () => after(two(), ({ git }) => git("switch", "--detach")),
    "shallow clone": () => copyOf(two(), "--depth=1"),
    "partial clone": () => copyOf(two(), "--filter=blob:none"),
    "part of a checkout": () => ({ folder: join(two().folder, "rtl") }),
    "huge.bin, which is over 16 MiB": () =>
      checkoutOf({ "huge.bin": Buffer.alloc(17 * MiB) }, { "huge.bin": null, a: "1" }),
    sha256: () =>
      after(newCheckout(), ({ folder, git, commit }) => {
        rmSync(join(folder, ".git"), { recursive: true });
        git("init", "--object-format=sha256");
        commit({ a: "1" });
      }),
    "git is not installed": () => ({ ...two(), env: { PATH: home.folder("no-programs") } }),
    async "ask for more storage"() {
      await server.admin("policy/update", { workspaceBytes: MiB });
      onTestFinished(() => server.admin("policy/update", { workspaceBytes: 1024 * MiB }));
      return checkoutOf({ old: randomBytes(2 * MiB) }, { old: null, a: "1" });
    },
    async "git.patch"() {
      const tools = ["projects.list", "projects.get", "projects.create", "workspace.files.list"];
      const { token } = await server.admin("tokens/create", {
        name: "no git",
        tools: [...tools, "workspace.files.apply", "workspace.files.write"],
      });
      return { ...two(), env: { BONDPAD_TOKEN: token } };
    },
  };
  test.each(Object.keys(cases))("%s", async (reason) => {
    const checkout = await cases[reason]();
    const { output, project, ...pushed } = await push(checkout, [], checkout.env);
    expect(pushed).toMatchObject({ status: 0, saved: 1, history: { sent: false } });
    expect(output.match(/^The history was not sent: .*/gm)).toEqual([expect.stringContaining(reason)]);
    expect((await project.call("git.status")).head).toBeNull();
  });
});

test("a large history goes in steps, even when one merge brings it, and clones back", async () => {
  const checkout = checkoutOf({ a: "1" });
  checkout.git("config", "core.compression", "0");
  checkout.git("switch", "--create", "side");
  for (let round = 0; round < 3; round++) checkout.commit({ "layout.bin": randomBytes(11 * MiB) });
  checkout.git("switch", "main");
  checkout.commit({ a: "2" });
  checkout.git("merge", "--no-edit", "side");

  const { project, output, history } = await push(checkout);
  expect(history).toMatchObject({ sent: true, commits: 6 });
  expect(output).toContain("Sending history: 3 of 6 commits");
  expect((await project.call("git.refs")).refs.map(({ name }) => name)).toEqual(["main"]);
  expect(await project.changes()).toEqual([]);
  const clone = newCheckout();
  worked(await clone.talk("clone", "--bare", project.url, "copy"));
  expect(clone.git("-C", "copy", "rev-parse", "HEAD")).toBe(checkout.git("rev-parse", "HEAD"));
});

test("serve brings its folder's history, which call shows whole and check reads", async () => {
  const call = async (...args) => (await home.run(["call", ...args, "--all"])).stdout;
  const head = served.git("rev-parse", "HEAD");
  expect(server.cloneUrl).toBe(`${server.url}/git/${server.projectId}`);
  expect(await call("git.history")).toMatch(new RegExp(`^${head}  [-\\d]{10}  Author  Begin\n$`));

  served.write({ ...numberedFiles(60), "top.sv": "// broken\n".repeat(5000) });
  await push(served);
  const status = await call("git.status");
  expect(status).toContain(`On trunk, at ${head}\n\nNot staged\n  untracked  rtl/0/m0.sv\n`);
  expect(status.match(/^ {2}/gm)).toHaveLength(61);
  const clean = copyOf(served);
  writeFileSync(join(home.path, "patch"), await call("git.patch"));
  clean.git("apply", join(home.path, "patch"));
  expect(readFileSync(join(clean.folder, "top.sv"), "utf8")).toHaveLength(50_000);
  expect(JSON.parse(await call("git.diff", "path=top.sv", "--json")).after.content).toHaveLength(50_000);

  expect((await home.run(["check", "top", "--yes", "--ref", "trunk"])).status).toBe(0);
});
