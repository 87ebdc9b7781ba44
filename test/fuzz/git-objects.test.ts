// Sound packs of damaged objects. History is never rewritten, so whatever is taken must serve for good.
import { rmSync } from "node:fs";
import { deflateSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { NO_OBJECT, objectId } from "../../shared/git/objects/formats.ts";
import { packEntry, packHeader } from "../../shared/git/wire/pack.ts";
import { FLUSH, lines } from "../../shared/git/wire/pkt-line.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { cloneOf, commitIn, stateOf } from "../support/git.ts";
import { fuzz, mutate, mutations } from "./fuzz.ts";
import { bytesOf, sealed, send, textOf } from "./git-remote.ts";

const WORDS = [
  "tree",
  "parent",
  "tag",
  "author",
  "<",
  ">",
  "40000",
  "120000",
  "160000",
  ".git",
  "..",
  "/",
  "9",
  "z",
  "\0",
  "\n",
  "\0".repeat(20),
];
const AUTHOR = "Author <author@example.com> 1767225600 +0000";
const raw = (id) => textOf(Buffer.from(id, "hex"));

/** Pushes a branch and a tag. `damage` may change each object, by its name, before the next refers to it. */
function push(project, damage) {
  const entries = [];
  function add(name, type, text) {
    const bytes = bytesOf(damage(name, text));
    entries.push(packEntry(type, null, bytes.length, deflateSync(bytes)));
    return objectId(type, bytes);
  }
  const blob = raw(add("blob", "blob", "a.sv"));
  const folder = raw(
    add("folder", "tree", `100644 a.sv\0${blob}120000 link\0${blob}160000 vendor\0${"v".repeat(20)}`),
  );
  const tree = add("root", "tree", `100755 make.sh\0${blob}40000 rtl\0${folder}100644 top.sv\0${blob}`);
  const commit = add(
    "commit",
    "commit",
    `tree ${tree}\nauthor ${AUTHOR}\ncommitter ${AUTHOR}\n\nFirst\n\nIts body.\n`,
  );
  const tag = add("tag", "tag", `object ${commit}\ntype commit\ntag v1\ntagger ${AUTHOR}\n\nRelease\n`);
  const commands = [
    `${NO_OBJECT} ${commit} refs/heads/main\0report-status`,
    `${NO_OBJECT} ${tag} refs/tags/v1`,
  ];
  const pack = sealed(Buffer.concat([packHeader(entries.length), ...entries]));
  return send(project, "git-receive-pack", lines(commands), FLUSH, pack);
}

async function expectUsable(project) {
  const [{ commit }] = succeeded(await project.call("git.history")).commits;
  for (const tool of ["git.show", "git.patch"]) succeeded(await project.call(tool, { commit }));
  succeeded(await project.call("git.refs"));
  expect(succeeded(await project.call("git.status")).entries).toEqual([]);
  await commitIn(project, { "added.sv": "wire b;\n" });
  const clone = await cloneOf(project);
  const { files } = succeeded(await project.call("workspace.files.list"));
  expect(clone.git("ls-files", "-z").split("\0").slice(0, -1)).toEqual(files.map(({ path }) => path));
  expect(clone.git("status", "--porcelain")).toBe("");
  rmSync(clone.folder, { recursive: true });
}

test("damaged objects are refused and leave nothing, or every tool and Git itself can use them", async () => {
  const names = fc.constantFrom("folder", "root", "commit", "tag");
  let project;
  const property = fc.asyncProperty(names, mutations(WORDS), async (victim, list) => {
    const target = project ?? (await newProject());
    project = undefined;
    const untouched = await stateOf(target);
    const reply = await push(target, (name, text) => (name === victim ? mutate(text, list) : text));
    if (reply.includes("ok refs/heads/main")) return expectUsable(target);
    expect(reply).toMatch(/ng \S+ (?:INVALID_ARGUMENT|INVALID_PATH)/);
    expect(await stateOf(target)).toEqual(untouched);
    project = target;
  });
  await fuzz(15, property);
});

test.each([
  ["a tag without its name", "tag", "tag v1\n", ""],
  ["a submodule at no commit", "folder", "v".repeat(20), "\0".repeat(20)],
])("%s, which would spoil every clone, is refused", async (_, victim, part, replacement) => {
  const project = await newProject();
  const reply = await push(project, (name, text) =>
    name === victim ? text.replace(part, replacement) : text,
  );
  expect(reply).toMatch(/ng \S+ INVALID_ARGUMENT/);
});

test.each([
  ["a name out of order", "root", "make.sh", "zake.sh"],
  ["a folder out of order", "root", "rtl", "ztl"],
  ["a mode with a leading zero", "root", "40000", "040000"],
  ["an author without a time", "commit", " 1767225600 +0000", ""],
])("%s, as old tools wrote it, is taken and can be cloned", async (_, victim, part, replacement) => {
  const project = await newProject();
  expect(
    await push(project, (name, text) => (name === victim ? text.replace(part, replacement) : text)),
  ).toContain("ok refs/heads/main");
  await expectUsable(project);
});
