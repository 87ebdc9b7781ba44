// Git's wire, and the calls that fill and read the object store.
import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { KiB, MiB } from "../../../shared/base/limits.ts";
import { designCommits, noise, writeHistory } from "../support/history.ts";
import { gitIn } from "../support/programs.ts";
import { rtlText } from "../support/rtl.ts";

export default async function objects({ gateway, scratch, during }) {
  async function newRemote(files) {
    const place = await gateway.newProject(files);
    const url = `${gateway.origin.replace("//", `//git:${gateway.token}@`)}/git/${place.projectId}`;
    return { place, url, call: (tool, args) => gateway.call(tool, { ...place, ...args }) };
  }
  const clone = (url, name, ...options) =>
    gitIn(scratch)("clone", "--quiet", "--bare", ...options, url, name);
  const packedBelow = async ({ call }, bytes) => {
    while ((await call("workspace.manifest.get")).gitByteLength > bytes) await sleep(200);
  };

  const design = await newRemote();
  const git = await writeHistory(join(scratch, "design"), designCommits(3000, 370 * KiB));
  await during("a push of 30 MiB, 3,000 commits", () => git("push", design.url, "main"));
  await during("its clone", () => clone(design.url, "design.git"));
  await during("git.switch, 2,000 files", () =>
    design.call("git.switch", { branch: "old", create: true, from: "main~2999" }),
  );

  const large = await newRemote();
  const netlist = Buffer.from(
    noise(0, 5 * MiB)
      .toString("hex")
      .replaceAll(/../g, "$&\n"),
  );
  const versions = Array.from({ length: 4 }, (_, at) => [
    ["rom.hex", Buffer.from(netlist.fill("0", at * MiB, at * MiB + 2))],
  ]);
  const steps = await writeHistory(join(scratch, "large"), versions);
  await during("4 whole pushes of a 15 MiB file, and packing them", async () => {
    for (const back of [3, 2, 1, 0])
      await steps("-c", "pack.window=0", "push", large.url, `main~${back}:refs/heads/main`);
    await packedBelow(large, 10 * MiB);
  });
  await during("its shallow clone", () => clone(large.url, "large.git", "--depth=1"));
  await during("git.switch, a 15 MiB file", () =>
    large.call("git.switch", { branch: "old", create: true, from: "main~1" }),
  );

  const many = await newRemote();
  await gateway.save(
    many.place,
    Array.from({ length: 20_000 }, (_, at) => [`cells/${at}.v`, rtlText(at, 2 * KiB)]),
  );
  await during("git.stage, 20,000 files in a folder", () => many.call("git.stage", { paths: ["."] }));
  await during("git.commit, and packing it", async () => {
    assert.equal((await many.call("git.commit", { message: "Add" })).changed, 20_000);
    await packedBelow(many, 20 * MiB);
  });
}
