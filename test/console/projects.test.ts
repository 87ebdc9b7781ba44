import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expectUsable, signedInPage } from "../support/browser.ts";
import { newOrganization, newProject, succeeded } from "../support/gateway.ts";

const DESIGN = {
  "rtl/top.sv":
    "// The chip.\nmodule top;\n  lane left ();\n  lane right ();\n  pll clock ();\n  d1 chain ();\nendmodule\n",
  "rtl/lane.sv": "/* A lane,\n   twice. */\nmodule lane;\n  d7 flop ();\nendmodule\n",
  "rtl/chain.sv":
    [1, 2, 3, 4, 5, 6].map((n) => `module d${n}; d${n + 1} next (); endmodule\n`).join("") +
    "module d7; endmodule\n",
  "tb/top_tb.sv": "module top_tb;\n  top dut ();\nendmodule\n",
};

/** A page at a project's address, with `visit` for its other addresses. */
async function open(project, rest, person) {
  const page = await signedInPage(project.organization, person);
  const visit = (to) =>
    page.goto(`${project.organization.origin}/console/projects/${project.projectId}/${to}`);
  await visit(rest);
  return Object.assign(page, { visit });
}

async function follow(page, role, name) {
  await page.getByRole(role, { name, exact: true }).click();
  await page.waitForLoadState();
}
const press = (page, name) => follow(page, "button", name);
const fill = (page, label, text) => page.getByLabel(label, { exact: true }).fill(text);
const textOf = (page, selector = "main") => page.locator(selector).innerText();
const tabs = (page) => page.locator(".tabs a").allInnerTexts();

test("creates and finds a project, and keeps what was typed when the slug is taken", async () => {
  const { organization, slug } = await newProject();
  const page = await signedInPage(organization);
  await page.goto(organization.origin);
  await fill(page, "Name", "Radio");
  await fill(page, "Slug", slug);
  await press(page, "Create project");
  expect(await textOf(page, "[role=alert]")).toContain(slug);
  expect(await page.getByLabel("Name", { exact: true }).inputValue()).toBe("Radio");
  await expectUsable(page);

  await fill(page, "Slug", "");
  await press(page, "Create project");
  expect(await textOf(page)).toContain("bondpad push DIR --project radio");
  await follow(page, "link", "Projects");
  await fill(page, "Find a project", "rad");
  await press(page, "Search");
  expect(await page.locator("tbody a").allInnerTexts()).toEqual(["Radio"]);
});

test("browses to a file, and searches to a highlighted line", async () => {
  const page = await open(await newProject(DESIGN), "files");
  await follow(page, "link", "rtl");
  await expectUsable(page);
  await follow(page, "link", "lane.sv");
  expect(await page.locator(".source code").allTextContents()).toEqual(
    DESIGN["rtl/lane.sv"].trimEnd().split("\n"),
  );
  expect(await textOf(page, "#L2 .comment")).toBe("   twice. */");

  await fill(page, "Search in all files", "PLL");
  await press(page, "Search");
  expect(await textOf(page, "mark")).toBe("pll");
  await expectUsable(page);
  await follow(page, "link", "5 pll clock ();");
  expect(await textOf(page, ":target")).toContain("pll clock");
  expect(
    await page.evaluate("getComputedStyle(L5).backgroundColor !== getComputedStyle(L4).backgroundColor"),
  ).toBe(true);
  await expectUsable(page);
});

test("shows HTML in a name and in a file as text, and downloads it as an attachment", async () => {
  const [name, content] = ['<img src=x> #1 100%25 "é"?.sv', '</code><h2>Hello</h2> "<b>" &amp; // <i>'];
  const page = await open(await newProject({ [name]: content }), "files");
  await follow(page, "link", name);
  expect(await textOf(page, ".crumbs strong")).toBe(name);
  expect(await textOf(page, "#L1 code")).toBe(content);
  expect(await page.locator("main :is(img, h2, b, i)").count()).toBe(0);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download").click()]);
  expect(readFileSync(await download.path(), "utf8")).toBe(content);
});

test("handles binary, Latin-1, empty, huge and missing files", async () => {
  const project = await newProject({
    "rom.bin": Buffer.from([1, 0, 255]),
    "old.v": Buffer.from("// 5 µm\r\n", "latin1"),
    "rtl/empty.v": "",
    "tall.hex": "0\n".repeat(512 * 1024),
    "wide.txt": "x".repeat(1024 * 1024),
  });
  const page = await open(project, "files/rom.bin");
  expect(await textOf(page)).toContain("This file is not text");
  await page.visit("files/old.v");
  expect(await textOf(page, "#L1 code")).toBe("// 5 µm");
  expect((await page.visit("files/empty.v")).status()).toBe(404);
  await follow(page, "link", "rtl/empty.v");
  expect(await textOf(page)).toContain("This file is empty");
  await page.visit("files/wide.txt");
  expect(await textOf(page, "#L1 mark")).toContain("1,046,576 more characters");
  await page.visit("files/tall.hex?part=105#L524288");
  expect(await textOf(page, ":target a")).toBe("524288");
  expect(await page.locator(".source > div").count()).toBe(4288);
});

test("draws the hierarchy with every state, and links nodes to their lines", async () => {
  const page = await open(await newProject(DESIGN), "hierarchy");
  const modules = (state) => page.locator(`.tree .${state} .module`).allTextContents();
  expect(await Promise.all(["root", "repeated", "missing", "deep"].map(modules))).toEqual([
    ["top"],
    ["lane"],
    ["pll"],
    ["d6"],
  ]);
  await expectUsable(page);
  await follow(page, "link", "Instance right, rtl/top.sv:4");
  expect(await textOf(page, ":target")).toContain("lane right");
  await page.goBack();
  await follow(page, "link", "Module d2, rtl/chain.sv:2");
  expect(await textOf(page, ":target")).toContain("module d2");
  await page.goBack();
  await follow(page, "link", "Go deeper into d6");
  expect(await modules("root")).toEqual(["d6"]);

  await fill(page, "Root module", "top_tb");
  await press(page, "Draw");
  expect(await textOf(page, "[role=alert]")).toContain("No module named top_tb");
  await page.getByLabel("Include testbenches").check();
  await press(page, "Draw");
  expect(await modules("root")).toEqual(["top_tb"]);
});

test("says how to narrow a design that is too large to draw", async () => {
  const netlist = `module gates;\n${"cell_a u ();\n".repeat(4001)}endmodule\n`;
  const page = await open(await newProject({ ...DESIGN, "out/gates.v": netlist }), "hierarchy");
  expect(await textOf(page)).toContain("Too large to draw at once");
  await fill(page, "Files", "rtl/**");
  await press(page, "Draw");
  expect(await textOf(page)).toContain("instances under top");
});

test("filters diagnostics, and follows one to its line", async () => {
  const project = await newProject(DESIGN);
  const records = ["error", "warning", "info"].map((severity, index) => ({
    id: randomUUID(),
    time: new Date().toISOString(),
    severity,
    source: "lint",
    code: "WIDTH",
    message: `A <b>${severity}</b>`,
    path: "rtl/top.sv",
    line: index + 3,
  }));
  succeeded(await project.call("diagnostics.append", { records }));
  const page = await open(project, "diagnostics");
  await expectUsable(page);
  await page.getByLabel("Severity").selectOption("warning");
  await press(page, "Filter");
  expect(await page.locator(".message").allInnerTexts()).toEqual(["A <b>warning</b>"]);
  await follow(page, "link", "rtl/top.sv:4");
  expect(await textOf(page, ":target")).toContain("lane right");
});

test("adds, changes and removes a member, but keeps the last owner", async () => {
  const project = await newProject(DESIGN);
  const person = await project.organization.newPerson();
  const standing = async () => {
    const found = await project.callAs(person)("projects.get");
    return found.role ?? found.error.code;
  };
  const page = await open(project, "members");
  await expectUsable(page);
  await press(page, "Add member");
  expect(await standing()).toBe("viewer");
  await page.getByLabel("Role of A member", { exact: true }).selectOption("editor");
  await press(page, "Save the role of A member");
  expect(await standing()).toBe("editor");
  await press(page, "Remove A member");
  await press(page, "Remove member");
  expect(await standing()).toBe("PROJECT_NOT_FOUND");
  await press(page, "Remove Owner");
  await press(page, "Remove member");
  expect(await textOf(page, "[role=alert]")).toContain("owner");
});

test("the NDA switch holds from the very next tool call, while members still see the files", async () => {
  const project = await newProject(DESIGN);
  const read = () => project.call("workspace.files.read", { path: "rtl/top.sv" });
  const page = await open(project, "settings");
  await page.getByLabel("Lock it too").uncheck();
  await press(page, "Switch protection on");
  expect((await read()).error.code).toBe("NDA_PROJECT_PROTECTED");
  await expectUsable(page);
  for (const rest of ["files/rtl/top.sv", "search?query=pll", "hierarchy"]) {
    await page.visit(rest);
    expect(await textOf(page)).toMatch(/NDA protected.*pll/s);
  }
  await page.visit("settings");
  await press(page, "Switch protection off");
  expect((await read()).content).toBe(DESIGN["rtl/top.sv"]);
});

test("saves the details, the repository and the RTL settings", async () => {
  const project = await newProject(DESIGN);
  const patch = { other: 1, rtl: { top: "top", defines: { OLD: 1 } } };
  const { settingsVersion } = await project.call("workspace.settings.get");
  succeeded(await project.call("workspace.settings.update", { patch, settingsVersion }));
  const page = await open(project, "settings");
  await fill(page, "Name", "Modem");
  await press(page, "Save details");
  expect(await textOf(page, "h1")).toBe("Modem");

  await fill(page, "Repository URL", "https://github.com/team/modem");
  await press(page, "Save repository");
  expect((await project.call("projects.source.get")).source.remoteUrl).toBe("https://github.com/team/modem");
  await press(page, "Forget repository");
  expect((await project.call("projects.source.get")).source).toBeNull();

  await fill(page, "Other settings, as JSON", '{"tpo": "</textarea>"}');
  await press(page, "Save RTL settings");
  expect(await textOf(page, "#rtl [role=alert]")).toContain("tpo");
  expect(await page.getByLabel("Other settings, as JSON").inputValue()).toBe('{"tpo": "</textarea>"}');
  await fill(page, "Other settings, as JSON", "");
  await fill(page, "Top module", "");
  await fill(page, "Defines", "NEW=2");
  await press(page, "Save RTL settings");
  expect((await project.call("workspace.settings.get")).settings).toEqual({
    other: 1,
    rtl: { defines: { NEW: 2 } },
  });
});

test("resets and deletes a project only when its slug is typed", async () => {
  const project = await newProject(DESIGN);
  const page = await open(project, "settings");
  const confirm = async (verb, typed) => {
    await page.locator(`#${verb} [name=confirm]`).fill(typed);
    await page.locator(`#${verb} button`).click();
    await page.waitForLoadState();
  };
  for (const verb of ["reset", "delete"]) {
    await confirm(verb, "another");
    expect(await textOf(page, `#${verb} [role=alert]`)).toContain("Nothing was changed");
  }
  expect((await project.call("workspace.files.list")).files).toHaveLength(4);
  await confirm("reset", project.slug);
  expect((await project.call("workspace.files.list")).files).toEqual([]);
  await confirm("delete", project.slug);
  expect(await textOf(page)).toContain("The project was deleted");
  await expect.poll(async () => (await project.call("projects.get")).error?.code).toBe("PROJECT_NOT_FOUND");
});

test("shows a viewer no controls, and an administrator without a role no content", async () => {
  const project = await newProject(DESIGN);
  const viewer = await open(project, "members", await project.newMember("viewer"));
  expect(await viewer.locator("main form").count()).toBe(0);
  await follow(viewer, "link", "Settings");
  expect(await viewer.locator("main form").count()).toBe(0);
  expect(await viewer.getByRole("link", { name: "Accounts" }).count()).toBe(0);

  const admin = await open(project, "settings", await project.organization.newPerson("admin"));
  expect(await tabs(admin)).toEqual(["Members", "Hooks", "Settings"]);
  expect(await admin.locator("main button").allInnerTexts()).toEqual([
    "Save details",
    "Reset project",
    "Delete project",
  ]);
  for (const rest of [
    "files/rtl/top.sv",
    "download/rtl/top.sv",
    "search?query=pll",
    "hierarchy",
    "diagnostics",
  ]) {
    expect((await admin.visit(rest)).status()).toBe(403);
  }
  await expectUsable(admin);
});

test("sends a stranger to sign in, caches the stylesheet and has a page for unknown addresses", async () => {
  const { origin } = await newOrganization();
  const stranger = await fetch(`${origin}/console?query=a`, { redirect: "manual" });
  expect(stranger.headers.get("location")).toBe("/console/sign-in");
  expect(stranger.headers.get("set-cookie")).toContain(encodeURIComponent("/console?query=a"));
  expect(stranger.headers.get("content-security-policy")).toContain("frame-ancestors 'none'");

  const unknown = await fetch(`${origin}/console/nowhere`);
  expect(unknown.status).toBe(404);
  const [address] = /\/console\/style\.css[^"]*/.exec(await unknown.text());
  expect((await fetch(origin + address)).headers.get("cache-control")).toContain("immutable");
});
