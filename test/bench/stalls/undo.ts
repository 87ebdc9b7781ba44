// Undo at full size: 20,000 files, and more content than the log keeps.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { KiB, MiB } from "../../../shared/base/limits.ts";
import { noise } from "../support/history.ts";
import { rtlPath, rtlText } from "../support/rtl.ts";

/** Commits the files on a branch, and leaves it for one without them. */
async function removedBySwitch(gateway, during, title, batches) {
  const place = await gateway.newProject([["README", ""]]);
  const call = (tool, args) => gateway.call(tool, { ...place, ...args });
  const commit = () => call("git.stage", { paths: ["."] }).then(() => call("git.commit", { message: "Add" }));
  await commit();
  await call("git.switch", { branch: "full", create: true });
  for (const files of batches) await gateway.save(place, files);
  await commit();
  const { manifestVersion } = await call("workspace.manifest.get");
  await during(`git.switch, ${title} removed`, () => call("git.switch", { branch: "main" }));
  const { changes } = await during(`workspace.changes.list, ${title}`, () => call("workspace.changes.list"));
  return { place, call, manifestVersion, change: changes[0] };
}

const images = (count) =>
  Iterator.from(Array(count / 10).keys()).map((batch) =>
    Array.from({ length: 10 }, (_, at) => [`rom/${batch}/${at}.bin`, noise(`${batch} ${at}`, MiB)]),
  );

export default async function undo({ gateway, during }) {
  const sources = Array.from({ length: 20_000 }, (_, index) => [rtlPath(index), rtlText(index, KiB)]);
  for (const [title, batches] of [
    ["20,000 files", [sources]],
    ["250 MiB", images(250)],
  ]) {
    const { place, call, manifestVersion, change } = await removedBySwitch(gateway, during, title, batches);
    const undone = await during(`undo, ${title}`, () =>
      call("workspace.changes.undo", { changeId: change.changeId }),
    );
    assert.equal(undone.manifestVersion, manifestVersion);
    await during(`undo of that undo, ${title}`, () =>
      call("workspace.changes.undo", { changeId: undone.changeId }),
    );
    // The two removals together pass what is kept, so a timer now frees the first.
    if (title.endsWith("MiB")) await during(`expiry, ${title}`, () => sleep(2000));
    await during(`clearing the log, ${title}`, () =>
      gateway.admin("projects/clear-changes", { projectId: place.projectId }),
    );
  }
  const { call, change } = await removedBySwitch(gateway, (_, work) => work(), "", images(260));
  assert.equal(change.tooLargeToUndo, true);
  await assert.rejects(call("workspace.changes.undo", { changeId: change.changeId }), /too large to keep/);
}
