// Records a backup whose history is stored whole. TESTED_PROGRAM must name cli/bin.js of 3f5e16c.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { noise } from "../../bench/support/history.ts";
import { Home } from "../../cli/harness.ts";
import { gitIn } from "../../support/git-program.ts";

const home = new Home();
const server = await home.serve(["--no-runner"]);
const { call, admin, url, token } = server;
await admin("policy/update", { callsPerMinute: 100_000 });
const { projectId } = await call("projects.create", { name: "History" });
const inProject = (tool, args) => call(tool, { projectId, generation: 1, ...args });

const lines = noise(1, 6000).toString("hex").match(/.{40}/g);
let turn = 0;
function edited() {
  lines[(++turn * 7) % lines.length] = `// Edit ${turn}`.padEnd(40);
  return `${lines.join("\n")}\n`;
}
async function commit(path, count) {
  for (let done = 0; done < count; done++) {
    const { version = null } = await inProject("workspace.files.stat", { path }).catch(() => ({}));
    await inProject("workspace.files.apply", {
      changes: [{ op: "write", path, content: edited(), fileVersion: version }],
    });
    await inProject("git.stage", { paths: ["."] });
    await inProject("git.commit", { message: `Edit ${turn}` });
  }
}

await commit("rtl/a.v", 70);
const folder = home.folder("clone");
const git = gitIn(folder);
git("clone", `${url.replace("//", `//git:${token}@`)}/git/${String(projectId)}`, ".");
// Deltas on top of what was committed in the project, then packs that repeat the file.
for (const option of ["pack.window=10", "pack.window=0"].flatMap((each) => Array(6).fill(each))) {
  writeFileSync(join(folder, "rtl/a.v"), edited());
  git("commit", "--all", `--message=Edit ${turn}`);
  git("-c", option, "push", "--quiet");
}
await commit("rtl/a.v", 20);
await inProject("git.switch", { branch: "copy", create: true, from: "main~10" });
await commit("old/b.v", 20);

await home.run(["admin", "backup", join(import.meta.dirname, "fixtures", "whole-history.gz")]);
await server.stop();
await home.remove();
