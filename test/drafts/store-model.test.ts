// The store on node:sqlite, against a model in which every draft and every base is a whole copy.
import assert from "node:assert/strict";
import { expect, test } from "vitest";
import { openSqlite } from "../../cli/local/sqlite.ts";
import { DAY, MiB } from "../../shared/base/limits.ts";
import { fileName, foldPath } from "../../shared/base/paths.ts";
import { nothing } from "../../shared/call/feature.ts";
import { ClosedDrafts } from "../../shared/drafts/store/closed.ts";
import { Drafts } from "../../shared/drafts/store/drafts.ts";
import { Manifest } from "../../shared/files/manifest.ts";
import { PendingChanges, pendingFile } from "../../shared/files/pending-changes.ts";
import { SavedFiles } from "../../shared/files/saved-files.ts";
import { WORKSPACE_MIGRATIONS } from "../../shared/objects/workspace/migrations.ts";
import { Blobs } from "../../shared/storage/blobs.ts";
import { Database } from "../../shared/storage/database.ts";
import { workspaceQuota } from "../../shared/storage/quota.ts";
import { MISCOUNTED_PINS } from "../faults/checks/storage.ts";
import { randomFor } from "../faults/random.ts";
import { byBytes, numbered } from "../files/helpers.ts";
import { sha256 } from "../support/gateway.ts";

// `rtl-x` and `rtl0` sort just before and after the folder, and the last two sort differently in UTF-16.
const FOLDERS = ["rtl", "rtl/core", "rtl-x", "rtl0"];
const NAMES = ["a.sv", "A.sv", "b.sv", "\uFF41", "😀"];
const PATHS = [...NAMES, ...FOLDERS.flatMap((folder) => NAMES.map((name) => `${folder}/${name}`))];
/** Few, so that files share content, and often come back to what they were. */
const TEXTS = ["", "one", "two µ", "three 😀", "four four"];
const AUTHOR = { userId: "u", author: { name: "U", email: "u@example.com" }, via: "test" };

function openStore() {
  const database = new Database(openSqlite(":memory:"), WORKSPACE_MIGRATIONS);
  const blobs = new Blobs(database);
  const [recorder, lock] = [{ keep: nothing }, { requireUnlocked: nothing }];
  const files = new SavedFiles(database, blobs, new Manifest(database), recorder, nothing, lock);
  const closed = new ClosedDrafts(database, { schedule: nothing });
  const refs = { branch: () => "main", get: nothing, set: nothing };
  const drafts = new Drafts(database, blobs, { files, refs }, closed);
  const quota = workspaceQuota({}, "http://127.0.0.1", null, () => drafts.byteLength());
  return { database, files, drafts, closed, begin: (name) => drafts.filesToChange(name, AUTHOR, quota) };
}

/** Makes the same random change to some files and to their model, which maps paths to a text and a mode. */
function change(random, files, model) {
  const pending = new PendingChanges(files);
  for (let left = random.pick([1, 1, 2, 12]); left > 0; left--) {
    const [path, other] = [random.pick(PATHS), random.pick(PATHS)];
    if (random.chance(0.6)) {
      const file = { text: random.pick(TEXTS), mode: random.pick(["file", "file", "executable"]) };
      pending.set(path, pendingFile(path, Buffer.from(file.text), file.mode));
      model.set(path, file);
      continue;
    }
    if (model.has(path) && random.chance(0.5)) {
      pending.set(other, pending.find(path));
      model.set(other, model.get(path));
    }
    pending.remove(path);
    model.delete(path);
  }
  pending.commit();
}

const sizeOf = (files) => files.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
const markOf = (file) => file && `${file.mode} ${file.text}`;
const listing = (model) => PATHS.map((path) => markOf(model.get(path))).join();
const differences = (from, to) => PATHS.filter((path) => markOf(from.get(path)) !== markOf(to.get(path)));

function expectLike(random, files, model) {
  const paths = [...model.keys()].sort(byBytes);
  const [from, path, folder] = [
    random.pick(["", ...FOLDERS, ...PATHS]),
    random.pick(PATHS),
    random.pick(FOLDERS),
  ];
  assert.deepEqual(
    Array.from(files.scan(from), (file) => [file.path, file.version, file.mode]),
    paths
      .filter((each) => byBytes(each, from) >= 0)
      .map((each) => [each, sha256(model.get(each).text), model.get(each).mode]),
  );
  assert.deepEqual(files.usage(), { fileCount: model.size, byteLength: sizeOf([...model.values()]) });
  assert.equal(files.countIn(folder), paths.filter((each) => each.startsWith(`${folder}/`)).length);
  const name = (each) => foldPath(fileName(each));
  assert.deepEqual(
    files.namesakes(path),
    paths.filter((each) => name(each) === name(path)),
  );
  const [file, text] = [files.find(path), model.get(path)?.text];
  assert.equal(file && Buffer.from(files.bytes(file)).toString(), text);
  assert.equal(file && files.text(file, 1, 4), text?.slice(1, 4));
}

test("drafts begin, change and close while the saved files change", () => {
  const random = randomFor("drafts", 1);
  const { database, files, drafts, begin } = openStore();
  const [saved, open, contentByVersion] = [new Map(), new Map(), new Map()];

  function changeDraft(name) {
    if (!open.has(name))
      open.set(name, { base: new Map(saved), own: new Map(saved), from: files.manifestVersion() });
    change(random, begin(name), open.get(name).own);
  }
  function close(name) {
    if (open.delete(name)) drafts.close(drafts.get(name), "discarded");
  }

  for (let step = 0; step < 250; step++) {
    const act = random.weighted([
      [4, () => change(random, files, saved)],
      [4, changeDraft],
      [2, close],
    ]);
    database.transaction(() => act(`draft-${random.below(7)}`));
    if (step % 4 > 0) continue;

    let charged = 0;
    for (const [name, { base, own, from }] of open) {
      const stored = drafts.filesOf(drafts.getOpen(name));
      const changed = differences(base, own).sort(byBytes);
      expectLike(random, stored, own);
      expectLike(random, stored.base, base);
      assert.deepEqual(
        Array.from(stored.overrides(), ({ path }) => path),
        changed,
      );
      assert.equal(stored.base.manifestVersion(), from);
      const version = stored.manifestVersion();
      assert.equal(version === from, changed.length === 0);
      assert.equal(contentByVersion.get(version) ?? listing(own), listing(own));
      contentByVersion.set(version, listing(own));
      charged += sizeOf(changed.flatMap((path) => own.get(path) ?? []));
    }
    assert.equal(drafts.byteLength(), charged);
    assert.deepEqual(database.all(`SELECT id FROM ${MISCOUNTED_PINS}`), []);
  }

  for (const name of open.keys()) close(name);
  change(random, files, saved);
  expect([database.all("SELECT * FROM base_files"), drafts.byteLength()]).toEqual([[], 0]);
  drafts.clear();
  files.clear();
  expect(database.all("SELECT * FROM blobs")).toEqual([]);
});

test("closed drafts keep their diff up to an age and a size, and their row up to a count", () => {
  const { database, drafts, closed, begin } = openStore();
  function discarded(name, bytes = name.length) {
    const pending = new PendingChanges(begin(name));
    pending.set("a", pendingFile("a", Buffer.from(name)));
    pending.commit();
    database.run("UPDATE blobs SET byte_length = ? WHERE sha256 = ?", bytes, sha256(name));
    drafts.close(drafts.get(name), "discarded");
  }
  function withDiff() {
    closed.expire();
    const names = database.column("SELECT name FROM drafts WHERE has_diff AND closed_at ORDER BY id");
    expect(database.column("SELECT sha256 FROM blobs ORDER BY id")).toEqual(names.map(sha256));
    return names;
  }
  begin("open");
  discarded("first", 20 * MiB);
  discarded("second");
  discarded("huge", 33 * MiB);
  expect(withDiff()).toEqual(["first", "second"]);
  discarded("third", 20 * MiB);
  expect(withDiff()).toEqual(["second", "third"]);
  database.run("UPDATE drafts SET closed_at = closed_at - ? WHERE name = 'second'", 30 * DAY);
  expect(withDiff()).toEqual(["third"]);
  expect(["second", "third"].map((name) => drafts.changesOf(drafts.get(name)).length)).toEqual([0, 1]);

  const names = numbered(1000, (index) => `draft-${index}`);
  for (const name of names) discarded(name);
  expect(withDiff()).toEqual(names);
  expect(database.column("SELECT name FROM drafts ORDER BY id")).toEqual(["open", ...names]);
});
