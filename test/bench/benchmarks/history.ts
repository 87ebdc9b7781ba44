// The room that history takes, against Git's own packing of the same commits, and reading it back.
import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { sha256 } from "../../../shared/base/hash.ts";
import { startGateway } from "../support/gateway.ts";
import { noise } from "../support/history.ts";
import { compare, milliseconds } from "../support/measure.ts";
import { gitIn } from "../support/programs.ts";
import { rtlText } from "../support/rtl.ts";

function withLine(text, turn) {
  const at = text.indexOf("\n", (turn * 7919) % (text.length - 200)) + 1;
  return `${text.slice(0, at)}// Edit ${turn}\n${text.slice(at)}`;
}

/** Each gives the files of one commit after another. Null deletes. */
const HISTORIES = {
  *"100 commits, 510 KB file"() {
    for (let [turn, text] = [0, rtlText(1, 510_000)]; turn <= 100; text = withLine(text, ++turn))
      yield [["a.v", text]];
  },
  *"100 commits, 3,000 files in a folder"() {
    const texts = Array.from({ length: 3000 }, (_, at) => rtlText(at, 1000));
    yield texts.map((text, at) => [`cells/${at}.v`, text]);
    for (let turn = 1; turn <= 100; turn++)
      yield [[`cells/${turn * 29}.v`, withLine(texts[turn * 29], turn)]];
  },
  *"100 commits, a renamed 400 KB binary"() {
    const image = noise(0, 400_000);
    yield [["rom_0.bin", image]];
    for (let turn = 1; turn <= 100; turn++) {
      noise(turn, 16).copy(image, turn * 3001);
      yield [
        [`rom_${turn - 1}.bin`, null],
        [`rom_${turn}.bin`, image],
      ];
    }
  },
};

async function commitAll(gateway, commits) {
  const place = await gateway.newProject();
  const call = (tool, args) => gateway.call(tool, { ...place, ...args });
  const versions = new Map();
  for (const files of commits) {
    const changes = files.map(([path, content]) => {
      const old = { path, fileVersion: versions.get(path) ?? null };
      if (content === null) return { op: "delete", ...old };
      versions.set(path, sha256(content));
      return { op: "write", ...old, content: Buffer.from(content).toString("base64"), encoding: "base64" };
    });
    while (changes.length > 0) await call("workspace.files.apply", { changes: changes.splice(0, 1000) });
    await call("git.stage", { paths: ["."] });
    await call("git.commit", { message: "Edit" });
  }
  return { place, call };
}

const filesIn = (folder, ending) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));

/** The pages that the project's database uses, for all of its tables. */
function databaseBytes(stateFolder) {
  for (const file of filesIn(stateFolder, ".sqlite")) {
    using database = new DatabaseSync(file);
    if (!database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'git'").get()) continue;
    const pragma = (name) => database.prepare(`PRAGMA ${name}`).get()[name];
    return (pragma("page_count") - pragma("freelist_count")) * pragma("page_size");
  }
  throw new Error("There is no workspace.");
}

async function measure(scratch, name, commits) {
  const stateFolder = join(scratch, `${name} state`);
  const git = gitIn(join(scratch, name));
  const packBytes = () => statSync(filesIn(join(scratch, name, ".git"), ".pack")[0]).size;
  let usage, sent, reading;
  {
    await using gateway = await startGateway(scratch, { stateFolder });
    const { place, call } = await commitAll(gateway, commits);
    const url = `${gateway.origin.replace("//", `//git:${gateway.token}@`)}/git/${place.projectId}`;
    await gitIn(scratch)("clone", "--quiet", url, name);
    await git("fsck", "--strict");
    sent = packBytes();
    await git("repack", "-adfq");
    usage = await call("workspace.manifest.get");

    const ids = (await git("rev-list", "--min-parents=1", "HEAD")).stdout.trim().split("\n");
    let turn = 0;
    const next = () => ids[(++turn * 37) % ids.length];
    reading = await compare(
      {
        measured: () =>
          milliseconds(async () => assert.ok((await call("git.patch", { commit: next() })).patch)),
        against: () => milliseconds(() => git("show", "--no-renames", next())),
      },
      { warmUps: 3, rounds: 21 },
    );
  }
  const row = (what, measured, more = 0) => ({
    name: `${name}, ${what}`,
    measured: measured / 1000,
    against: (packBytes() + more) / 1000,
    unit: "KB",
    atMost: 5,
  });
  return [
    row("quota : Git's pack", usage.gitByteLength),
    row("a clone : Git's pack", sent),
    row("database : Git's pack and files", databaseBytes(stateFolder), usage.byteLength),
    ...(name.includes("binary")
      ? []
      : [{ name: `${name}, an old commit's patch : git`, unit: "ms", atMost: 5, ...reading }]),
  ];
}

export default async function benchmark({ scratch }) {
  const rows = [];
  for (const [name, commits] of Object.entries(HISTORIES))
    rows.push(...(await measure(scratch, name, commits())));
  return rows;
}
