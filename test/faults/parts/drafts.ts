// Assistants work in drafts and merge them, while a person saves files. A draft stands still, and arrives whole or not at all.
import assert from "node:assert/strict";
import { sha256 } from "../../../shared/base/hash.ts";
import { succeeded } from "../../support/http.ts";
import { linesOf, openProject } from "../project.ts";

const ASSISTANTS = [1, 2, 3];
/** Each assistant has a line of its own in this file, and all want the first. */
const SHARED = "shared.sv";
const lineOf = (assistant) => 4 * assistant;

const versionsOf = (texts) =>
  Object.fromEntries(Object.entries(texts).map(([path, text]) => [path, sha256(text)]));

export async function openDrafts(site) {
  const firstLines = Array.from({ length: 16 }, (_, line) => `line ${line}`);
  const project = await openProject(site, { [SHARED]: `${firstLines.join("\n")}\n` });
  const text = async (path, choice) =>
    succeeded(await project.ask("workspace.files.read", { path, ...choice })).content;
  async function versions(choice) {
    const { files } = succeeded(await project.ask("workspace.files.list", choice));
    return Object.fromEntries(files.map(({ path, version }) => [path, version]));
  }
  /** What the first line said in the base of each merged draft that changed it. */
  const replaced = new Set();

  function assistant(number) {
    const [draft, ownPath, ownLine] = [`work-${number}`, `own-${number}.sv`, lineOf(number)];
    /** What this assistant's merges have left in its file and its line. */
    let merged = { file: undefined, line: firstLines[ownLine] };
    /** Its open draft: the versions of the base, and the texts of the changed files. */
    let open;

    const write = (path, before, content) => ({
      op: "write",
      path,
      content,
      fileVersion: before === undefined ? null : sha256(before),
    });
    const apply = async (changes) =>
      succeeded(await project.change("workspace.files.apply", { draft, changes }));

    async function readBase() {
      const choice = { draft, ref: "base" };
      const shared = await text(SHARED, choice);
      return { base: await versions(choice), firstLine: linesOf(shared)[0], shared };
    }

    async function begin(random) {
      const file = random.word();
      const { manifestVersion } = await apply([write(ownPath, merged.file, file)]);
      const { shared, ...base } = await readBase();
      open = { ...base, version: manifestVersion, texts: { [ownPath]: file, [SHARED]: shared } };
      assert.equal(linesOf(shared)[ownLine], merged.line, "A draft began without an earlier merge.");
    }

    async function edit(random) {
      const lines = linesOf(open.texts[SHARED]);
      lines[ownLine] = random.word();
      if (random.chance(0.3)) lines[0] = random.word();
      const texts = { [ownPath]: random.word(), [SHARED]: `${lines.join("\n")}\n` };
      const changes = Object.entries(texts).map(([path, content]) => write(path, open.texts[path], content));
      open = { ...open, texts, version: (await apply(changes)).manifestVersion };
    }

    const contests = () => linesOf(open.texts[SHARED])[0] !== open.firstLine;

    async function update() {
      if (contests()) return;
      succeeded(await project.change("drafts.update", { draft }));
      const { shared, ...base } = await readBase();
      const lines = linesOf(shared).with(ownLine, linesOf(open.texts[SHARED])[ownLine]);
      const { manifestVersion } = succeeded(await project.call("workspace.manifest.get", { draft }));
      open = {
        ...base,
        version: manifestVersion,
        texts: { ...open.texts, [SHARED]: `${lines.join("\n")}\n` },
      };
    }

    async function discard() {
      succeeded(await project.change("drafts.discard", { draft }));
      open = undefined;
    }

    async function merge(random) {
      if (random.chance(0.5))
        succeeded(await project.change("drafts.submit", { draft, title: random.word() }));
      const reply = await project.change("drafts.merge", { draft, draftVersion: open.version });
      if (reply.error?.code === "GIT_CONFLICT" && contests()) return verify().then(discard);
      succeeded(reply);
      if (contests()) {
        assert(!replaced.has(open.firstLine), "Two drafts changed the same line, and both were merged.");
        replaced.add(open.firstLine);
      }
      merged = { file: open.texts[ownPath], line: linesOf(open.texts[SHARED])[ownLine] };
      return (open = undefined);
    }

    async function verify() {
      assert.equal(
        (await versions())[ownPath],
        merged.file && sha256(merged.file),
        "A saved file is not as the last merge left it.",
      );
      assert.equal(
        linesOf(await text(SHARED))[ownLine],
        merged.line,
        "A saved line is not as the last merge left it.",
      );
      if (!open) return;
      assert.deepEqual(await versions({ draft, ref: "base" }), open.base, "A draft's base has moved.");
      assert.deepEqual(
        await versions({ draft }),
        { ...open.base, ...versionsOf(open.texts) },
        "A draft is not as it was left.",
      );
    }

    const opening = [edit, merge];
    const actions = [
      [4, edit],
      [1, update],
      [3, merge],
      [1, discard],
    ];
    async function step(random) {
      if (!open) await begin(random);
      await (opening.shift() ?? random.weighted(actions))(random);
      await verify();
    }
    return { step, verify };
  }

  const notes = {};
  async function person(random) {
    const path = random.pick(["a.txt", "b.txt"]);
    const after = notes[path] && random.chance(0.3) ? undefined : random.word();
    succeeded(await project.save({ [path]: notes[path] }, { [path]: after }));
    notes[path] = after;
  }

  const assistants = ASSISTANTS.map(assistant);
  const probe = () => project.attempt("drafts.discard", { draft: "none" });
  return {
    actors: [...assistants.map(({ step }) => [16, step]), [20, person], project.protector(probe)],
    finish: () => Promise.all(assistants.map(({ verify }) => verify())),
  };
}
