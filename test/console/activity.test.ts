import { expect, test } from "vitest";
import { latest, lines, list, made } from "../changes/helpers.ts";
import { contents, create, move, numbered, remove, rewrite } from "../files/helpers.ts";
import { expectUsable } from "../support/browser.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { follow, open, texts } from "./project-pages.ts";

const MARKUP = '<img src=x> "&" #1.sv';
const [BASE, EARLY, LATE, BOTH] = [{}, { 2: "x" }, { 9: "y" }, { 2: "x", 9: "y" }].map((edits) =>
  lines(edits),
);

test("an editor sees who changed what, and undoes it once; a viewer only reads", async () => {
  const project = await newProject({
    "top.sv": BASE,
    old: "old",
    rom: "\0",
    notes: Buffer.from("5 \xb5m\n", "latin1"),
  });
  const assistant = await project.organization.connect({ name: "<b>Assistant</b>" });
  const changes = [
    create(MARKUP, "<img src=x>\n"),
    rewrite("top.sv", BASE, EARLY),
    move("old", "old", "new"),
    remove("rom", "\0"),
    remove("notes", Buffer.from("5 \xb5m\n", "latin1")),
  ];
  succeeded(await project.callAs(assistant)("workspace.files.apply", { changes }));
  const { changeId } = await latest(project);
  await made(project, rewrite("top.sv", EARLY, BOTH));
  const viewer = await open(project, `activity/${changeId}`, await project.newMember("viewer"));
  expect(await texts(viewer, ".added code")).toContain("+x");
  expect(await viewer.locator("main form").count()).toBe(0);

  const page = await open(project, "files", await project.newMember("editor"));
  await follow(page, "link", "Activity");
  expect((await texts(page, "tbody tr:nth-child(2) td")).slice(0, 3).map((text) => text.trim())).toEqual([
    `${MARKUP} and 5 more files`,
    "Owner",
    "<b>Assistant</b> · workspace.files.apply",
  ]);
  expect(await page.getByRole("button", { name: "Clear" }).count()).toBe(0);
  await expectUsable(page);
  await follow(page, "link", `${MARKUP} and 5 more files`);
  expect(await texts(page, ".removed code")).toEqual(["-5 µm", "-2"]);
  expect(await page.locator("main").innerText()).toMatch(/old → new[^]*rom is binary/);
  await expectUsable(page);

  const sent = page.waitForRequest((request) => request.method() === "POST");
  await follow(page, "button", "Undo");
  expect(await page.getByRole("status").innerText()).toContain("Undone");
  expect(await contents(project)).toMatchObject({ "top.sv": LATE, old: "old", rom: "\0" });
  const undone = await latest(project);
  expect(undone).toMatchObject({ via: "console", user: { name: "A member" }, fileCount: 6 });
  const request = await sent;
  const again = await page.request.post(request.url(), { form: request.postDataJSON() });
  expect(again.url()).toContain(undone.changeId);
  expect(await latest(project)).toEqual(undone);
});

test("a conflict is explained, a file is undone alone, and an owner clears the rest", async () => {
  const project = await newProject({ a: "1", b: "1" });
  const { changeId } = await made(project, rewrite("a", "1", "2"), rewrite("b", "1", "2"));
  const page = await open(project, "activity");
  await made(project, rewrite("a", "2", "3"));
  await follow(page, "button", "Undo");
  expect(await page.getByRole("alert").innerText()).toContain("a has been edited since");
  await follow(page, "link", "b");
  await follow(page, "button", "Undo this part");
  expect(await contents(project)).toEqual({ a: "3", b: "1" });

  await project.add(Object.fromEntries(numbered(51, (index) => [`many/${100 + index}`, "x\n"])));
  await follow(page, "link", "Activity");
  await follow(page, "link", "many/100 and 50 more files");
  await follow(page, "link", "Next page");
  expect(await texts(page, ".panel strong")).toEqual(["many/150"]);

  await follow(page, "link", "Activity");
  await follow(page, "button", "Clear");
  await follow(page, "button", "Clear");
  expect(await page.locator("main").innerText()).toMatch(/No changes are kept[^]*Changes up to/);
  expect((await list(project)).changes).toEqual([]);
  await page.goto(`${page.url().split("?")[0]}/${changeId}`);
  expect(await page.getByRole("alert").innerText()).toContain("has expired or was cleared");
});
