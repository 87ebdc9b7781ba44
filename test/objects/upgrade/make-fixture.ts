// Records what this release stores, for every later one to open: `node test/objects/upgrade/make-fixture.ts NAME`.
// TESTED_PROGRAM names another release's cli/bin.js. A fixture that is committed never changes.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Home } from "../../cli/harness.ts";
import { commentOnDraft } from "../../support/draft-comment.ts";
import { gitIn } from "../../support/git-program.ts";
import { post, succeeded } from "../../support/http.ts";

const fixture = join(import.meta.dirname, "fixtures", process.argv[2]);
mkdirSync(fixture);
const home = new Home();
const design = home.folder("design", {
  "rtl/top.sv": "module top(input a, output y);\n  leaf u(.a, .y);\nendmodule\n",
  "rtl/leaf.sv": "\uFEFFmodule leaf(input a, output y);\r\n  assign y = a;\r\nendmodule\r\n",
  "tb/top_tb.sv": `module top_tb;
  reg a = 0;
  top dut(.a, .y());
  initial begin
    #1 a = 1;
    #1 if (dut.y === 1) $display("PASS");
    $finish;
  end
endmodule
`,
  "notes.txt": Buffer.from("5 \xb5m\n", "latin1"),
  "long.txt": "two chunks 😀\n".repeat(5000),
});
const git = gitIn(design);
git("init", "--initial-branch=main");
git("add", "--all");
git("commit", "--message=First");

const server = await home.serve([design]);
const { projectId, call, admin, url } = server;
const place = { projectId, generation: 1 };
const { tools } = await (
  await fetch(`${url}/api/tools`, { headers: { authorization: `Bearer ${server.token}` } })
).json();
const offers = (tool) => tools.some(({ name }) => name === tool);
const [hasGit, hasDrafts] = [offers("git.commit"), offers("drafts.list")];

const write = (path, draft) =>
  call("workspace.files.apply", {
    ...place,
    draft,
    changes: [{ op: "write", path, content: `// ${path}\n`, fileVersion: null }],
  });
await write("committed.sv");
const { settingsVersion } = await call("workspace.settings.get", place);
await call("workspace.settings.update", { ...place, settingsVersion, patch: { rtl: { top: "top" } } });
const { userId } = await admin("users/create", {
  email: "member@example.com",
  name: "Member",
  role: "member",
});
await call("members.set", { projectId, userId, role: "editor" });
await admin("policy/update", { deny: ["projects.delete"], callsPerMinute: 600 });
const guarded = await call("projects.create", { name: "Guarded" });
await admin("projects/nda", { projectId: guarded.projectId, protected: true });
await home.run(["check", "--yes"]);
if (hasGit) {
  await call("git.stage", { ...place, paths: ["."] });
  await call("git.commit", { ...place, message: "Second" });
  await write("staged.sv");
  await call("git.stage", { ...place, paths: ["."] });
  await admin("hooks/create", {
    projectId,
    name: "CI",
    signature: "github",
    fetch: false,
    commitStatus: false,
  });
}

const draftViews = [];
if (hasDrafts) {
  const draft = "submitted";
  for (const name of [draft, "discarded"]) await write(`${name}.sv`, name);
  // The draft's base must then keep that this file was not there.
  await write("later.sv");
  const { jobId } = await call("jobs.run", {
    ...place,
    draft,
    target: "top_tb",
    engine: "icarus",
    dump: true,
  });
  await call("waves.sample", { ...place, jobId, signals: ["top_tb.a"], at: 1 });
  const submitted = await call("drafts.submit", { ...place, draft, title: "Add a file" });
  await commentOnDraft(server, submitted.url, "Why?");
  await call("drafts.discard", { ...place, draft: "discarded" });
  draftViews.push(
    { route: "api/workspace/files/list", body: { projectId, draft } },
    { route: "api/workspace/files/list", body: { projectId, draft, ref: "base" } },
    { route: "api/drafts/review", body: { ...place, draft } },
  );
}

const { manifestVersion } = await call("workspace.manifest.get", place);
// Jobs, diagnostics and the audit log expire, so they are stored but not expected back.
const views = [
  { route: "api/projects/list", body: {} },
  { route: "api/projects/get", body: { projectId: guarded.projectId } },
  { route: "api/members/list", body: { projectId } },
  { route: "api/workspace/files/list", body: { projectId } },
  { route: "api/workspace/files/read", body: { projectId, path: "rtl/leaf.sv" } },
  { route: "api/workspace/files/read", body: { projectId, path: "notes.txt", encoding: "base64" } },
  { route: "api/workspace/files/read", body: { projectId, path: "long.txt", offset: 69_986 } },
  { route: "api/workspace/settings/get", body: place },
  { route: "api/sources/hierarchy", body: { ...place, manifestVersion } },
  ...draftViews,
  { route: "admin/users/list", body: {} },
  { route: "admin/credits/get", body: {} },
  ...(hasGit ? ["status", "history", "refs"].map((name) => ({ route: `api/git/${name}`, body: place })) : []),
];
const calls = [];
for (const { route, body } of views) {
  const token = route.startsWith("admin") ? server.adminToken : server.token;
  const reply = succeeded(await post(`${url}/${route}`, token, body));
  // A draft's page has another address later, and its manifestVersion does not follow a restore.
  const { files, patch, comments } = reply;
  calls.push({ route, body, reply: body.draft ? { files, patch, comments } : reply });
}
writeFileSync(join(fixture, "calls.json"), JSON.stringify(calls));
await home.run(["admin", "backup", join(fixture, "backup.gz")]);
await server.stop();
execFileSync("tar", [
  "-czf",
  join(fixture, "data.tar.gz"),
  "-C",
  join(home.path, "data/bondpad"),
  "serve.json",
  "state",
]);
await home.remove();
