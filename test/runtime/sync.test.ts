// The terminal's folder and the saved files.
import { randomBytes } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { eventually } from "../support/eventually.ts";
import { sha256, succeeded, useGateway } from "../support/gateway.ts";
import { pushedInto, save } from "../support/git.ts";
import { changeRuntime, savedFiles, withRuntime as withRuntimeOn } from "../support/runtime.ts";

// Some of these tests must save within a second, and other files' long calls hold up the shared gateway.
const gateway = useGateway();
const withRuntime = (files, options) => withRuntimeOn(files, { origin: gateway.origin, ...options });

const unsavedIn = async (project) => succeeded(await project.call("workspace.status")).unsaved;

test("the folder holds the saved files before each input, byte for byte and with their modes", async () => {
  const dos = Buffer.from("\xef\xbb\xbf// \xa9\r\n", "latin1");
  const project = await withRuntime({ "rtl/é 1.v": dos, gone: "" });
  await save(project, { gone: null, "run.sh": { executable: "echo ran" }, link: { target: "rtl/é 1.v" } });
  expect(await project.run("./run.sh; sha256sum <link; ls")).toMatchObject({
    output: `ran\n${sha256(dos)}  -\nlink\nrtl\nrun.sh\n`,
    changedFiles: [],
  });
  await save(project, {
    "rtl/é 1.v": null,
    rtl: "now a file",
    "run.sh": null,
    "run.sh/inner": "now a folder",
  });
  expect(await project.run("cat rtl run.sh/inner")).toMatchObject({
    output: "now a filenow a folder",
    changedFiles: [],
  });
});

test("what a command changes is saved, but for what .gitignore covers", async () => {
  const project = await withRuntime({
    ".gitignore": "build/\n*.log\n",
    "a/b/c": "1",
    mode: "",
    "build/kept": "1",
    same: "1",
  });
  const ran = await project.run(
    "mv a z; chmod +x mode; touch same run.log build/new; printf 2 >build/kept; ln -s z/b/c link; mkdir .git empty; touch .git/HEAD",
  );
  expect(ran).toMatchObject({
    changedFiles: ["a/b/c", "build/kept", "link", "mode", "z/b/c"],
    manifestVersion: await project.manifestVersion(),
  });
  expect(await savedFiles(project)).toMatchObject({ link: "z/b/c", "z/b/c": "1", "build/kept": "2" });
  expect((await project.run("printf 3 >z/b/c")).changedFiles).toEqual(["z/b/c"]);
  expect((await project.run("echo build/ >.gitignore")).changedFiles).toEqual([".gitignore", "run.log"]);
});

test("so many changes that events are lost are all found", async () => {
  const project = await withRuntime({ ".gitignore": "*.o\n", "deep/a": "1" });
  const ran = await project.run(
    "for n in {1..20000}; do : >$n.o; done; printf 2 >deep/a; mkdir new; touch new/{1..600}",
  );
  expect(ran.changedCount).toBe(601);
  expect(String(await project.bytes("deep/a"))).toBe("2");
});

test("a file that cannot be saved is named with its reason, until it is mended", async () => {
  const project = await withRuntime({ grown: "small" });
  const ran = await project.run(
    String.raw`head -c 2M /dev/zero | tee big >grown; ln -s /etc/hostname out; ln -s ../x up; mkfifo pipe; touch 'a\b' $'l\xe9' fine`,
  );
  const reasons = (list) => Object.fromEntries(list.map(({ path, reason }) => [path, reason]));
  const expected = {
    big: "too_large",
    grown: "too_large",
    out: "link_outside",
    up: "link_outside",
    pipe: "unreadable",
    "a\\b": "invalid_path",
    "l\ufffd": "invalid_path",
  };
  expect([reasons(ran.unsaved), reasons(await unsavedIn(project))]).toEqual([expected, expected]);
  expect(await savedFiles(project)).toEqual({ grown: "small", fine: "" });
  await project.run("rm -- l? out up pipe a?b; echo ok | tee big >grown");
  expect(await unsavedIn(project)).toEqual([]);
});

test("a link in the place of a folder leads the runner nowhere", async () => {
  const project = await withRuntime({ "etc/hostname": "mine" });
  await project.run("rm -r etc; ln -s /etc etc");
  expect(await savedFiles(project)).toEqual({});
  await save(project, { "etc/new": "saved" });
  expect((await project.run("cat etc/new; readlink etc.conflict-*")).output).toBe("saved/etc\n");
});

test("what passes the quota, of which a draft takes a part, waits for room", async () => {
  const project = await withRuntime({ old: "x".repeat(300) });
  succeeded(await project.write("drafted", "x".repeat(300), { draft: "fix" }));
  succeeded(await project.organization.admin("policy/update", { workspaceBytes: 1000 }));
  expect((await project.run("head -c 600 /dev/zero >new; echo >small")).unsaved).toMatchObject([
    { path: "new", reason: "refused" },
  ]);
  await save(project, { old: null });
  await project.run("true");
  expect([Object.keys(await savedFiles(project)), await unsavedIn(project)]).toEqual([["new", "small"], []]);
});

test("an oversize file from Git is in the folder, and does not count as changed", async () => {
  const project = await withRuntime();
  const big = randomBytes(15 * 1024 * 1024);
  await pushedInto(project, { big });
  expect(await project.run("touch big; sha256sum big")).toMatchObject({
    output: `${sha256(big)}  big\n`,
    changedFiles: [],
  });
  expect(await unsavedIn(project)).toEqual([]);
});

test.each([
  ["both write", "echo shell >a", "tool", ["tool", "shell\n"]],
  ["the tool deletes", "echo shell >a", null, ["shell\n"]],
])("where %s at once, no content is lost", async (_, command, content, kept) => {
  const project = await withRuntime({ ".gitignore": "*.flag", a: "old" });
  const running = project.run(`${command}; sleep 1`);
  await new Promise((resolve) => setTimeout(resolve, 400));
  await save(project, { a: content });
  await running;
  const { ".gitignore": _rules, ...files } = await savedFiles(project);
  expect(Object.values(files)).toEqual(kept);
  const copies = Object.keys(files).filter((path) => path !== "a");
  expect(await unsavedIn(project)).toMatchObject(
    copies.map((keptAs) => ({ path: "a", reason: "conflict", keptAs })),
  );
  await project.run("rm -f a.conflict-*");
  expect(await unsavedIn(project)).toEqual([]);
});

test.each([
  ["deletes before", "rm a; sleep 1", { a: "tool" }],
  ["deletes after", "until grep -q tool a; do sleep 0.01; done; rm a", { a: "tool" }],
  ["moves before", "mv a b; sleep 1", { a: "tool", b: "old" }],
])("a file that the shell %s a tool's write stays, and that is said", async (_, command, kept) => {
  const project = await withRuntime({ a: "old" });
  const running = project.run(command);
  await new Promise((resolve) => setTimeout(resolve, 400));
  await save(project, { a: "tool" });
  // Only an input brings the folder up to date.
  if (command.startsWith("until")) await project.run("true");
  const { unsaved } = await running;
  expect(await savedFiles(project)).toEqual(kept);
  expect(unsaved).toMatchObject([{ path: "a", reason: "conflict" }]);
  expect(await unsavedIn(project)).toEqual(unsaved);
  expect((await project.run("rm a")).changedFiles).toEqual(["a"]);
  expect(await unsavedIn(project)).toEqual([]);
});

test.each([
  ["that .gitignore would cover", "build/a"],
  ["of a file whose name leaves no room for more", "n".repeat(250)],
])("the shell's copy %s is saved too", async (_, path) => {
  const project = await withRuntime({ ".gitignore": "build/", [path]: "old\n" });
  const terminal = await project.open();
  await terminal.ask(`exec 3>>${path}; echo $((1+1))\n`, /\r2\r/);
  await save(project, { [path]: "tool" });
  await terminal.ask("echo shell >&3; echo $((1+2))\n", /\r3\r/);
  const unsaved = await unsavedIn(project);
  expect(unsaved).toMatchObject([{ path, reason: "conflict" }]);
  expect(await savedFiles(project)).toMatchObject({ [path]: "tool", [unsaved[0].keptAs]: "old\nshell\n" });
  expect((await project.run(`rm ${unsaved[0].keptAs}`)).changedFiles).toEqual([unsaved[0].keptAs]);
});

test("a folder that a command has locked stops no later command, and deletes nothing", async () => {
  const project = await withRuntime({ a: "1" });
  expect(await project.run("printf 2 >b; chmod 0 .")).toMatchObject({ changedFiles: ["b"] });
  expect((await project.run("cat a")).output).toBe("1");
  expect([await savedFiles(project), await unsavedIn(project)]).toEqual([{ a: "1", b: "2" }, []]);
});

test("a command does not overwrite a version that another input brought in while it ran", async () => {
  const project = await withRuntime({ a: "old" });
  const running = project.run("touch /tmp/begun; until [ -e /tmp/go ]; do sleep 0.01; done; printf shell >a");
  await project.run("until [ -e /tmp/begun ]; do sleep 0.01; done");
  await save(project, { a: "tool" });
  expect((await project.run("cat a; touch /tmp/go")).output).toBe("tool");
  await running;
  expect(Object.values(await savedFiles(project))).toEqual(["tool", "shell"]);
});

test("a write to a file that was replaced while it was open is kept", async () => {
  const project = await withRuntime({ a: "old\n" });
  const terminal = await project.open();
  await terminal.ask("exec 3>>a; echo $((1+1))\n", /\r2\r/);
  await save(project, { a: "tool" });
  await terminal.ask("echo late >&3; echo $((1+2))\n", /\r3\r/);
  await eventually(async () => Object.values(await savedFiles(project))).toEqual(["tool", "old\nlate\n"]);
});

test("a folder that has no room for a saved file never takes that for a deletion", async () => {
  const project = await withRuntime(
    { ".gitignore": "fill", a: "old" },
    { limits: { diskBytes: 1024 * 1024 } },
  );
  expect((await project.run("head -c 2M /dev/zero >fill")).notices).toEqual([
    expect.stringContaining("1 MiB of disk"),
  ]);
  await save(project, { a: "new".repeat(9999), b: "new".repeat(9999) });
  await project.run("true");
  expect(await unsavedIn(project)).toMatchObject([{ reason: "not_written" }, { reason: "not_written" }]);
  await project.run("rm fill");
  expect(await project.run("cat a b | wc -c")).toMatchObject({ output: "59994\n", changedFiles: [] });

  await save(project, { c: randomBytes(600_000), d: randomBytes(600_000) });
  await changeRuntime(project, "stop");
  const before = await project.manifestVersion();
  expect(await changeRuntime(project, "start")).toMatchObject({
    state: "failed",
    reason: expect.stringContaining("does not fit"),
  });
  expect(await project.manifestVersion()).toBe(before);
});

const SEEDS = (process.env.SYNC_SEEDS ?? "1 2 3").split(" ").map(Number);

test.each(SEEDS)(
  "tool writes and shell writes interleave, and no acknowledged one is lost, with seed %i",
  async (seed) => {
    const names = ["a", "b", "dir/c"];
    const project = await withRuntime(Object.fromEntries(names.map((name) => [name, ""])));
    const step = fc.record({ path: fc.constantFrom(...names), pause: fc.nat(40), style: fc.nat(2) });
    const plans = await fc.sample(fc.array(step, { minLength: 30, maxLength: 30 }), { seed, numRuns: 4 });
    const acknowledged = [];

    // Every write adds a line to what it found, so a lost version is a lost line.
    async function asTool({ path, pause }, line) {
      const read = await project.call("workspace.files.read", { path });
      await new Promise((resolve) => setTimeout(resolve, pause));
      const changes = [{ op: "write", path, content: `${read.content}${line}\n`, fileVersion: read.version }];
      return !(await project.call("workspace.files.apply", { changes })).error;
    }
    async function asShell({ path, pause, style }, line) {
      const wait = `sleep ${pause / 1000}`;
      const command = [
        `${wait}; echo ${line} >>${path}`,
        `echo ${line} >>${path}; ${wait}`,
        `{ ${wait}; echo ${line}; } >>${path}`,
      ][style];
      return (await project.run(command)).exitCode === 0;
    }
    await Promise.all(
      plans.map(async (plan, writer) => {
        for (const [number, each] of plan.entries()) {
          const line = `w${writer}n${number}`;
          if (await (writer < 2 ? asTool : asShell)(each, line)) acknowledged.push(line);
        }
      }),
    );

    const { output } = await project.run(
      "find . -type f -printf '%P\\0' | LC_ALL=C sort -z | xargs -0 sha256sum",
    );
    const files = await savedFiles(project);
    const lines = new Set(Object.values(files).join("").split("\n"));
    expect(acknowledged.filter((line) => !lines.has(line))).toEqual([]);
    expect(acknowledged.length).toBeGreaterThan(70);
    expect(Object.keys(files).length).toBeGreaterThan(names.length);
    expect(output).toBe(
      Object.entries(files)
        .map(([path, text]) => `${sha256(text)}  ${path}\n`)
        .join(""),
    );
  },
);
