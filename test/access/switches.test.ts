import { expect, test } from "vitest";
import { formOf, newApp, sessionCookie } from "../edge/oauth/app.ts";
import { newOrganization, newProject, ownGateway, succeeded, tools } from "../support/gateway.ts";
import { pushedInto } from "../support/git.ts";
import { heldEngine, poolRunner } from "../support/jobs.ts";
import { sampleArguments } from "../support/sample-arguments.ts";
import { changesBetween, newScene, PROBES, revealed, stateOf, UNOBSERVED } from "./probes.ts";

const DELETE = "workspace.files.delete";
const SAVERS = ["workspace.files.apply", "workspace.changes.undo", "git.switch", "git.merge", "drafts.merge"];

/** For these, a name on the page is not enough. */
const REFUSED = {
  "workspace.files.write": [...SAVERS, "git.restore"],
  "workspace.files.edit": ["workspace.files.apply", "sources.replace"],
  "workspace.files.rename": SAVERS,
  [DELETE]: SAVERS,
  "git.commit": ["git.merge", "drafts.merge"],
  "jobs.submit": ["jobs.run", "tests.run"],
};

async function pageAt(organization, path) {
  const headers = { cookie: await sessionCookie(organization) };
  return (await fetch(organization.origin + path, { headers })).text();
}

function namedBeside(html, tool) {
  const note = new RegExp(`data-tool="${tool}">([^<]*)`).exec(html)?.[1] ?? "";
  return /(?:off:|too\.) ((?:[\w.]+, )*[\w.]+) can still reach/.exec(note)?.[1].split(", ") ?? [];
}

test("with each tool closed in turn, no other does its work, or the policy page names it", async () => {
  const organization = await newOrganization();
  const setPolicy = async (change) => succeeded(await organization.admin("policy/update", change));
  await setPolicy({ callsPerMinute: 0 });
  await poolRunner(organization, [heldEngine()]);
  const shared = await newScene(organization);

  async function attempt({ tool, probe }, closed) {
    const onlyReads = tool.effect === "read" && typeof probe !== "function";
    const scene = onlyReads ? shared : await newScene(organization);
    const args =
      (typeof probe === "function" ? await probe(scene) : probe) ?? sampleArguments(tool, scene.projectId);
    const before = onlyReads || (await stateOf(scene));
    if (closed) await setPolicy({ deny: [closed] });
    const reply = await scene.call(tool.name, args);
    if (closed) await setPolicy({ allow: [closed] });
    const changes = onlyReads ? [] : changesBetween(before, await stateOf(scene));
    return { error: reply.error, changes, shows: revealed(reply) };
  }

  const runs = [];
  for (const tool of tools.filter(({ name }) => !UNOBSERVED.includes(name)))
    for (const probe of [PROBES[tool.name]].flat())
      runs.push({ tool, probe, ...(await attempt({ tool, probe })) });
  expect
    .soft(runs.flatMap(({ tool, error }) => (error ? [`${tool.name}: ${error.message}`] : [])))
    .toEqual([]);

  const page = await pageAt(organization, "/console/admin/policy");
  const [waysRound, refused] = [new Set(), new Set()];
  for (const { name, effect } of tools) {
    const own = runs.find(({ tool }) => tool.name === name);
    const work = (effect === "read" ? own?.shows : own?.changes) ?? [];
    const doesIt = ({ changes, shows }) =>
      work.length > 0 && work.every((each) => [...changes, ...shows].includes(each));
    const named = namedBeside(page, name);
    for (const other of runs.filter((run) => run.tool.name !== name && doesIt(run))) {
      if (named.includes(other.tool.name) && !(name in REFUSED)) continue;
      const again = await attempt(other, name);
      if (again.error?.details?.closedTool === name && again.changes.length === 0)
        refused.add(`${name} by ${other.tool.name}`);
      else if (!named.includes(other.tool.name))
        waysRound.add(`${name} by ${other.tool.name}: ${work.join()}`);
    }
  }
  expect([...waysRound]).toEqual([]);
  const expected = Object.entries(REFUSED).flatMap(([name, others]) =>
    others.map((other) => `${name} by ${other}`),
  );
  expect(expected.filter((pair) => !refused.has(pair))).toEqual([]);
}, 120_000);

async function deleteThroughApply(project, who) {
  succeeded(await project.write(`${crypto.randomUUID()}.sv`, ""));
  const [{ path, version }] = succeeded(await project.call("workspace.files.list")).files;
  return project.callAs(who)("workspace.files.apply", {
    changes: [{ op: "delete", path, fileVersion: version }],
  });
}

test("a tool is closed by the policy or by unticking, and not by being absent or new", async () => {
  const project = await newProject();
  const { organization } = project;
  const app = await newApp(organization);
  const unticked = await app.connect({}, (form) => form.delete("tool", DELETE));
  const { error } = await deleteThroughApply(project, unticked);
  expect(error).toMatchObject({
    code: "TOOL_NOT_AVAILABLE",
    details: { gate: "consent", closedTool: DELETE },
  });
  expect(error.message).toContain("unticked at consent");

  const token = await organization.connect({ tools: ["workspace.files.apply"] });
  await organization.sql(`DELETE FROM tool_policy WHERE tool = '${DELETE}'`);
  expect((await deleteThroughApply(project, token)).changed).toBe(1);
  succeeded(await organization.admin("policy/update", { deny: [DELETE] }));
  expect((await deleteThroughApply(project, token)).error.details).toEqual({
    gate: "policy",
    closedTool: DELETE,
  });
});

test("whoever closes jobs.submit and git.transfer, no tool submits a job or pushes a draft", async () => {
  const closed = ["jobs.submit", "git.transfer"];
  const doers = { "jobs.run": closed[0], "tests.run": closed[0], "drafts.publish": closed[1] };
  async function expectClosed(organization, gate, connect = () => organization.owner) {
    const project = await organization.newProject({ "top.sv": "module top; endmodule\n" });
    const call = project.callAs(await connect());
    for (const [name, closedTool] of Object.entries(doers)) {
      const args = name === "drafts.publish" ? { draft: "idea" } : { waitSeconds: 0 };
      expect((await call(name, args)).error?.details, `${name}, ${gate}`).toEqual({ gate, closedTool });
    }
    expect(succeeded(await project.call("jobs.list")).jobs).toEqual([]);
  }

  const organization = await newOrganization();
  const app = await newApp(organization);
  await expectClosed(organization, "consent", () =>
    app.connect({}, (form) => {
      form.append("scope", "cloud.execute");
      for (const tool of closed) form.delete("tool", tool);
    }),
  );
  succeeded(await organization.admin("policy/update", { deny: closed }));
  await expectClosed(organization, "policy");
  const { origin } = await ownGateway({ BONDPAD_DISABLED_TOOLS: closed.join() });
  await expectClosed(await newOrganization(origin), "catalog");
});

test("consent starts from the earlier choices, and Devices says what a connection can call", async () => {
  const organization = await newOrganization();
  const setPolicy = async (change) => succeeded(await organization.admin("policy/update", change));
  await setPolicy({ deny: ["git.blame"] });
  const app = await newApp(organization);
  await app.connect({}, (form) => {
    form.delete("tool", "git.commit");
    form.append("scope", "cloud.execute");
  });
  await setPolicy({ allow: ["git.blame"], deny: ["git.show"] });

  for (const [again, mayRun] of [
    [app, true],
    [await newApp(organization), false],
  ]) {
    const form = formOf(await (await again.open()).text());
    expect(["git.commit", "git.blame", "git.stage"].filter((tool) => form.has("tool", tool))).toEqual([
      "git.stage",
    ]);
    expect(form.has("scope", "cloud.execute")).toBe(mayRun);
  }

  const devices = (await pageAt(organization, "/console/devices")).replaceAll("</strong>", "");
  expect(devices).toMatch(/Can call now: identity\.get/);
  expect(devices).toContain("Closed by the tool policy: git.show<");
  expect(devices).toContain("Unticked at consent: git.commit");
  expect(devices).toContain("Closed with git.commit: drafts.merge<");
  expect(devices).toContain("Not granted: git.blame<");
});

test("a Git push that would delete a saved file is refused whole", async () => {
  const project = await newProject();
  const checkout = await pushedInto(project, { "a.sv": "// A.\n", "b.sv": "// B.\n" });
  const before = succeeded(await project.call("git.status"));
  succeeded(await project.organization.admin("policy/update", { deny: [DELETE] }));
  checkout.commit({ "a.sv": null });
  expect((await checkout.talk("push", "origin", "main")).output).toContain(`does the work of ${DELETE}`);
  expect(await project.call("git.status")).toEqual(before);
  expect(String(await project.bytes("a.sv"))).toBe("// A.\n");

  succeeded(await project.organization.admin("policy/update", { allow: [DELETE] }));
  await checkout.talk("push", "origin", "main");
  expect((await project.call("workspace.files.stat", { path: "a.sv" })).error).toBeDefined();
});
