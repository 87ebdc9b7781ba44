// Forms that must not act on what their page left unsaid, by plain HTTP.
import { expect, test } from "vitest";
import { ownerSession } from "../access/review-helpers.ts";
import { formOf, newApp } from "../edge/oauth/app.ts";
import { filledIn, formsOf } from "../support/forms.ts";
import { newOrganization, newProject, succeeded } from "../support/gateway.ts";

async function inConsole(files) {
  const project = await newProject(files);
  const session = await ownerSession(project.organization);
  const read = async (path) =>
    (
      await session.get(path.startsWith("/") ? path : `/console/projects/${project.projectId}/${path}`)
    ).text();
  async function formAt(path, name) {
    const form = formsOf(await read(path)).find((each) => each.name === name);
    return (typed) => session.post(form.action, filledIn(form, { formConfirmed: "true", ...typed }));
  }
  return { project, read, formAt };
}

test("clearing the activity and signing out everywhere spare what their page did not show", async () => {
  const { project, formAt } = await inConsole({ "a.sv": "" });
  const clear = await formAt("activity", "activity.clear");
  succeeded(await project.write("b.sv", ""));
  expect(await (await clear()).text()).toContain("The latest change:");
  expect((await project.call("workspace.changes.list")).changes).toHaveLength(2);

  const signOut = await formAt("/console/devices", "access.sign-out");
  const token = await project.organization.connect({ name: "Nightly" });
  expect(await (await signOut()).text()).toContain("is now “Nightly”");
  succeeded(await token.call("identity.get"));
});

test("the RTL settings say when they name a module or folder that is not there", async () => {
  const { read, formAt } = await inConsole({ "rtl/core/top.sv": "module top; endmodule\n" });
  await (
    await formAt("settings", "settings.rtl")
  )({ top: "tpo", includeDirs: "rtl\nrlt" });
  expect((await read("settings")).match(/No module named \w+|in the include folder \w+/g)).toEqual([
    "No module named tpo",
    "in the include folder rlt",
  ]);
  await (
    await formAt("settings", "settings.rtl")
  )({ top: "top", includeDirs: "rtl/core\n." });
  expect(await read("settings")).not.toMatch(/No module named|in the include folder/);
});

test("without a source, the form for a hook works as it is offered, and a mistake stands by its box", async () => {
  const { formAt } = await inConsole();
  const add = await formAt("hooks", "hooks.add");
  expect(await (await add({ name: "CI", fetch: "true" })).text()).toMatch(/name="fetch"[^>]*aria-invalid/);
  expect(await (await add({ name: "CI" })).text()).toContain("Hook added");
});

test("a consent that is sent again makes one connection, and leaves a working one alone", async () => {
  const organization = await newOrganization();
  const app = await newApp(organization);
  const body = formOf(await (await app.open()).text());
  body.set("decision", "allow");
  const sameForm = (form) => form.set("showing", body.get("showing"));
  const connections = async () =>
    (await organization.admin("tokens/list")).devices.filter(({ kind }) => kind === "oauth");

  await app.code({}, sameForm);
  const connected = await app.connect({}, sameForm);
  const before = await connections();
  expect(before).toHaveLength(1);
  expect(await (await app.open({}, { method: "POST", body })).text()).toContain("Done already");
  expect(await connections()).toEqual(before);
  expect((await app.refresh(connected)).access_token).toBeDefined();

  const after = async (edit) => (await app.submit({}, edit)).text();
  expect(await after((form) => form.delete("tool"))).toMatch(/Tick at least one[^<]*<\/p><fieldset/);
  expect(await after((form) => form.set("projectId", crypto.randomUUID()))).toMatch(
    /<\/select>.{0,200}That project is gone/,
  );
});
