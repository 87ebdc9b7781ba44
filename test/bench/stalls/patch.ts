import assert from "node:assert/strict";
import { join } from "node:path";
import { MiB } from "../../../shared/base/limits.ts";
import { consoleOf, hexFiles, toolsOf } from "../support/heavy.ts";
import { noise, writeHistory } from "../support/history.ts";

export default async function patch({ gateway, scratch, during }) {
  async function regenerated(count, lines) {
    const place = await gateway.newProject(hexFiles(count, 1, lines));
    const tools = toolsOf(gateway, place);
    await tools.commit();
    await gateway.save(place, hexFiles(count, 2, lines));
    return { ...tools, place };
  }
  const many = await regenerated(250, 4096);
  const small = await during("git.patch, 250 regenerated files", () => many.call("git.patch"));
  assert.deepEqual([small.fileCount, small.note], [250, undefined]);

  const long = await regenerated(2, 349_000);
  assert.ok((await during("git.patch, 2 regenerated files of 1 MiB", () => long.call("git.patch"))).note);
  const [page, commit] = [await consoleOf(gateway, long.place), await long.commit()];
  await during("the console's diff of one", () => page(`history/commits/${commit}?path=mem/rom_0.hex`));

  const git = await writeHistory(join(scratch, "binary"), [[["a.png", noise(1, 12 * MiB)]]]);
  const binary = toolsOf(gateway, await gateway.newProject());
  await during("git push, a 12 MiB binary", () => git("push", binary.remote, "main"));
  const { head } = await binary.call("git.status");
  await during("git.patch, a 12 MiB binary", () => binary.call("git.patch", { commit: head }));
}
