import { expect, test } from "vitest";
import { expectAccessible, signedInPage } from "../support/browser.ts";
import { eventually } from "../support/eventually.ts";
import { newProject } from "../support/gateway.ts";
import { withRuntime } from "../support/runtime.ts";

async function open({ organization, projectId }, rest) {
  const page = await signedInPage(organization);
  await page.goto(`${organization.origin}/console/projects/${projectId}/${rest}`);
  return page;
}

test("the open file and its selection reach that person's workspace.status alone, until the page is left", async () => {
  const project = await newProject({ "rtl/top.sv": "module top;\n  wire a;\n  wire b;\nendmodule\n" });
  const editors = async () => (await project.call("workspace.status")).editors;
  const page = await open(project, "files/rtl/top.sv");
  await eventually(editors).toMatchObject([{ path: "rtl/top.sv", selection: null }]);
  await page.locator("#L4 a").click();
  await eventually(editors).toMatchObject([{ selection: { startLine: 4, endLine: 4 } }]);
  await page.evaluate(`getSelection().setBaseAndExtent(L3.lastChild, 1, L2.lastChild, 0)`);
  await eventually(editors).toMatchObject([{ selection: { startLine: 2, endLine: 3 } }]);
  expect((await project.callAs(await project.newMember("viewer"))("workspace.status")).editors).toEqual([]);
  await page.getByRole("link", { name: "Members" }).click();
  await eventually(editors).toEqual([]);
});

test("the runtime is shown with what it could not save, and is stopped and resumed", async () => {
  const project = await withRuntime({ ".gitignore": "*.o" });
  await project.run("ln -s /etc '<b>out'; touch top.o");
  const page = await open(project, "jobs");
  const card = page.locator("section", { hasText: "sandboxed folder" });
  expect(await card.innerText()).toMatch(/Running[^]*<b>out[^]*points out/);
  await expectAccessible(page);
  if (process.env.SHOT) await page.screenshot({ path: process.env.SHOT });
  for (const [name, state] of [
    ["Stop", "Stopped"],
    ["Resume", "Running"],
  ]) {
    await card.getByRole("button", { name }).click();
    await card.getByText(state, { exact: true }).waitFor();
    expect(/Start discards.*top\.o/.test(await card.innerText())).toBe(state === "Stopped");
  }
  expect((await project.call("runtime.status")).state).toBe("running");
});
