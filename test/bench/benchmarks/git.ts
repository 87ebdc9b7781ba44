// Everyday Git calls against native Git, and the memory that taking in a pack needs.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { KiB, MiB } from "../../../shared/base/limits.ts";
import { Connection, timeOn } from "../support/connection.ts";
import { startGateway } from "../support/gateway.ts";
import { designCommits, noise, writeHistory } from "../support/history.ts";
import { peakLiveBytes } from "../support/inspector.ts";
import { compare, milliseconds } from "../support/measure.ts";
import { rtlPath, rtlText } from "../support/rtl.ts";

const FILE_COUNT = 5000;
const ISOLATE_MB = 128;
/** With every object's record in memory, and with a batch of the checkout's files as well. */
const STOPS = [/updateRefs\(git, args\.updates/, /^ +\[draft, held\] =/];
/** With a base, a delta and their result. */
const DELTA_STOP = /if \(filled\d* < result\d*\.length\)/;

async function pushInto(gateway, git) {
  const place = await gateway.newProject();
  const url = `${gateway.origin.replace("//", `//git:${gateway.token}@`)}/git/${place.projectId}`;
  const { stderr } = await git("push", "--progress", url, "main");
  assert.equal(
    (await gateway.call("git.status", place)).head,
    (await git("rev-parse", "HEAD")).stdout.trim(),
  );
  const [, objects, size] = /Writing objects: 100% \((\d+)\/\d+\), ([\d.]+ \w+)[^\r]*done/.exec(stderr);
  return { place, pack: `${size} and ${Number(objects).toLocaleString("en-US")} objects` };
}

async function everyday(scratch) {
  const folder = join(scratch, "everyday");
  const files = Array.from({ length: FILE_COUNT }, (_, index) => [rtlPath(index), rtlText(index, 2 * KiB)]);
  const git = await writeHistory(folder, [files]);
  await git("reset", "--quiet", "--hard");
  await using gateway = await startGateway(scratch);
  const { place } = await pushInto(gateway, git);
  using connection = await Connection.open(gateway.origin);
  const timed = (tool, args) => timeOn(connection, gateway, tool, { ...place, ...args });

  let turn = 0;
  const nextEdit = () => [rtlPath((++turn * 7919) % FILE_COUNT), rtlText(FILE_COUNT + turn, 2 * KiB)];
  async function editProject() {
    const [path, content] = nextEdit();
    const { version, manifestVersion } = (await timed("workspace.files.stat", { path })).result;
    await timed("workspace.files.write", { path, content, fileVersion: version, manifestVersion });
    return path;
  }
  function editCheckout() {
    const [path, content] = nextEdit();
    writeFileSync(join(folder, path), content);
    return path;
  }

  const commit = {
    async measured() {
      const staged = await timed("git.stage", { paths: [await editProject()] });
      const { elapsed, result } = await timed("git.commit", { message: "Edit" });
      assert.equal(result.changed, 1);
      return staged.elapsed + elapsed;
    },
    against() {
      const path = editCheckout();
      return milliseconds(() => git("add", path).then(() => git("commit", "--quiet", "-m", "Edit")));
    },
  };
  const status = {
    async measured() {
      const { elapsed, result } = await timed("git.status");
      assert.equal(result.total, 1);
      return elapsed;
    },
    against: () =>
      milliseconds(async () => assert.match((await git("status", "--porcelain")).stdout, /^ M .*\n$/)),
  };
  const row = async (name, sides) => ({
    name,
    unit: "ms",
    atMost: 4,
    ...(await compare(sides, { warmUps: 10, rounds: 31 })),
  });
  const committing = await row("stage and commit, 5,000 files : git", commit);
  editCheckout();
  await editProject();
  return [await row("git.status, 5,000 files : git", status), committing];
}

/** Each push goes to a new Worker. The time is from one without the inspector, whose collections are slow. */
async function intake(scratch, name, commits, stops = []) {
  const git = await writeHistory(join(scratch, name), commits);
  let pack, elapsed;
  {
    await using plain = await startGateway(scratch);
    elapsed = await milliseconds(async () => ({ pack } = await pushInto(plain, git)));
  }
  await using gateway = await startGateway(scratch, { inspectorPort: 0 });
  const { peak, samples } = await peakLiveBytes(gateway, [...STOPS, ...stops], () => pushInto(gateway, git));
  const note = `${name}: a pack of ${pack} took ${(elapsed / 1000).toFixed(1)} s. Memory was sampled ${samples} times.`;
  return {
    name: `live memory, ${name} : an isolate's`,
    measured: peak / 1e6,
    against: ISOLATE_MB,
    unit: "MB",
    atMost: 1,
    note,
  };
}

/** Each version changes what the last did and more, so that the deltas form a chain. */
function largeFileCommits() {
  const layout = noise(0, 16 * MiB);
  return Array.from({ length: 8 }, (_, at) => {
    noise(at + 1, MiB).copy(layout, at * MiB);
    return [["layout.bin", Buffer.from(layout)]];
  });
}

export default async function benchmark({ scratch, limits }) {
  const rows = [
    ...(await everyday(scratch)),
    await intake(scratch, "30 MiB pack", designCommits(3000, 370 * KiB)),
  ];
  if (!limits) return rows;
  return [
    ...rows,
    await intake(scratch, "64 MiB pack", designCommits(3000, 935 * KiB)),
    await intake(scratch, "100,000 objects", designCommits(9900, KiB)),
    await intake(scratch, "16 MiB file with deltas", largeFileCommits(), [DELTA_STOP]),
  ];
}
