// Records a team in full use. TESTED_PROGRAM must name cli/bin.js of 3f5e16c.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Home, writeFiles } from "../../cli/harness.ts";
import { SIGNERS } from "../../hooks/signers.ts";
import { gitIn } from "../../support/git-program.ts";
import { connection, post, succeeded } from "../../support/http.ts";
import { runJob } from "../../support/job-calls.ts";
import { consoleSession } from "../../support/providers.ts";
import { AI_KEY, clonedRefs, IN_USE, RECEIVER_URL, remoteOf, startServices } from "./in-use.ts";

const counter = (step) =>
  `module counter(input clk, output reg [7:0] n = 0);\n  always @(posedge clk) n <= n + ${step};\nendmodule\n`;
const TESTBENCH = `module tb;
  reg clk = 0; wire [7:0] n; counter dut(clk, n);
  initial begin repeat (8) #1 clk = !clk; #1 if (n == 4) $display("PASS"); else $display("FAIL"); $finish; end
endmodule
`;

mkdirSync(IN_USE);
const [home, services] = [new Home(), await startServices()];
const design = home.folder("design", { "counter.v": counter(1), "tb.v": TESTBENCH });
const git = gitIn(design);
const commit = (files, message) => (writeFiles(design, files), git("add", "."), git("commit", "-m", message));
git("init", "--initial-branch=main");
commit({ "rom.bin": Buffer.from(Array.from({ length: 90_000 }, (_, at) => at % 251)) }, "First");
git("switch", "--create", "topic");
commit({ "notes.txt": Buffer.from("5 \xb5m\n", "latin1") }, "On a branch");
git("switch", "main");
commit({ "README.md": "A counter.\r\n" }, "On main");
git("merge", "--no-edit", "topic");
git("tag", "--annotate", "v1", "--message=One");

const server = await home.serve([design], services.variables);
const { projectId, url, token, admin } = server;
git("push", remoteOf(server, projectId), "topic", "v1");
const place = { projectId, generation: 1 };
const owner = connection(url, token);
const call = (tool, args) => owner.call(tool, { ...place, ...args });
async function write(path, content) {
  const { version = null } = await call("workspace.files.stat", { path });
  succeeded(
    await call("workspace.files.apply", { changes: [{ op: "write", path, content, fileVersion: version }] }),
  );
}

const subscription = await admin("subscriptions/create", {
  projectId,
  url: RECEIVER_URL,
  events: ["files.changed"],
});
const hook = await admin("hooks/create", {
  projectId,
  name: "CI",
  signature: "standard",
  fetch: false,
  commitStatus: false,
});
const push = JSON.stringify({ type: "push", data: {} });
succeeded(await post(hook.url, "", push, SIGNERS.standard(hook.secret, push)));

const { accounts } = await admin("users/list");
await admin("ai/entitlements/set", { userId: accounts[0].userId, entitled: true });
const { setupUrl } = succeeded(
  await owner.call("ai.connections.setup", { provider: "openai", generation: 0 }),
);
await (await consoleSession(server)).submit(setupUrl, "ai.save-key", { key: AI_KEY });
const reader = await admin("tokens/create", { name: "Reader", profile: "read" });

const simulate = { operation: "simulate", top: "tb" };
const jobs = [await runJob(call, simulate, "icarus")];
for (const step of [2, 3, 4]) {
  await write("counter.v", counter(step));
  succeeded(await call("git.stage", { paths: ["."] }));
  succeeded(await call("git.commit", { message: `Count by ${step}` }));
}
jobs.push(
  await runJob(call, simulate, "icarus"),
  await runJob(call, { operation: "analyze", top: "counter" }),
);
await write("staged.v", "// Staged.\n");
succeeded(await call("git.stage", { paths: ["."] }));
await write("staged.v", "// Staged, and changed again.\n");
while ((await admin("hooks/runs", { projectId, hookId: hook.hookId })).runs[0].stage !== "done")
  await setTimeout(200);
await setTimeout(3000);

const views = [
  ["api/workspace/files/list", { projectId }],
  ["api/git/status", place],
  ["api/git/history", place],
  ["api/git/patch", { ...place, staged: true }],
  ["api/jobs/list", place],
  ...jobs.flatMap(({ jobId, artifacts }) => [
    ["api/jobs/result", { ...place, jobId }],
    ...artifacts.map(({ uri }) => ["api/jobs/artifact", { ...place, jobId, uri }]),
  ]),
  ["api/ai/connections/list", {}],
  ["admin/credits/get", {}],
  ["admin/subscriptions/list", { projectId }],
  ["admin/subscriptions/deliveries", { projectId, subscriptionId: subscription.subscriptionId }],
  ["admin/hooks/runs", { projectId, hookId: hook.hookId }],
];
const calls = [];
for (const [route, body] of views) {
  const reply = await post(`${url}/${route}`, route.startsWith("admin") ? server.adminToken : token, body);
  if (reply.error) throw new Error(`${route}: ${reply.error.message}`);
  calls.push({ route, body, reply });
}
const recorded = {
  projectId,
  refs: clonedRefs(home.folder("clone"), server, projectId),
  audit: (await admin("audit/list", { limit: 50 })).records,
  readerToken: reader.token,
  subscriptionSecret: subscription.secret,
  hook: { hookId: hook.hookId, path: new URL(hook.url).pathname, secret: hook.secret },
  calls,
};
writeFileSync(join(IN_USE, "recorded.json"), JSON.stringify(recorded));
await home.run(["admin", "backup", join(IN_USE, "in-use.gz")]);
await server.stop();
services.stop();
execFileSync("tar", [
  "-czf",
  join(IN_USE, "in-use.tar.gz"),
  "-C",
  join(home.path, "data/bondpad"),
  "serve.json",
  "state",
]);
await home.remove();
