import { expect, test } from "vitest";
import { KiB } from "../../shared/base/limits.ts";
import { newProject } from "../support/gateway.ts";

async function newSettings() {
  const project = await newProject();
  const get = () => project.call("workspace.settings.get");
  const update = async (patch, settingsVersion) =>
    project.call("workspace.settings.update", {
      patch,
      settingsVersion: settingsVersion ?? (await get()).settingsVersion,
    });
  return { project, get, update };
}

/** An object of exactly this many bytes as JSON. */
const sized = (key, bytes) => ({ [key]: "x".repeat(bytes - JSON.stringify({ [key]: "" }).length) });
const nested = (levels) => (levels === 0 ? 1 : { a: nested(levels - 1) });

test("a patch merges objects, replaces arrays and removes what is null", async () => {
  const { get, update } = await newSettings();
  expect((await get()).settings).toEqual({});
  await update({ editor: { tabs: 2, theme: "dark" }, list: [1, 2], gone: 1, scalar: 1 });
  const { settingsVersion } = await update({
    editor: { theme: null },
    list: [null],
    gone: null,
    scalar: { a: null },
  });
  const stored = await get();
  expect(stored.settings).toEqual({ editor: { tabs: 2 }, list: [null], scalar: {} });
  expect(stored.settingsVersion).toBe(settingsVersion);
});

test("other keys are kept as given", async () => {
  const { get, update } = await newSettings();
  const json = '{"__proto__":{"a":1},"constructor":"1","":"","text":"null","path":"..\\\\a"}';
  await update(JSON.parse(json));
  expect(JSON.stringify((await get()).settings)).toBe(json);
});

test("a stale settingsVersion is a conflict", async () => {
  const { get, update } = await newSettings();
  const stale = (await get()).settingsVersion;
  const { settingsVersion } = await update({ a: 1 });
  const { error } = await update({ a: 2 }, stale);
  expect(error).toMatchObject({ code: "SETTINGS_CONFLICT", details: { settingsVersion } });
  expect((await get()).settings).toEqual({ a: 1 });
});

test("settings are no part of the manifest", async () => {
  const { project, update } = await newSettings();
  const before = await project.manifestVersion();
  expect(await update({ a: 1 })).toHaveProperty("settingsVersion");
  expect(await project.manifestVersion()).toBe(before);
});

test("a patch is an object of at most 64 KiB and 12 levels", async () => {
  const { update } = await newSettings();
  for (const patch of [sized("a", 64 * KiB + 1), { a: "é".repeat(32 * KiB) }, nested(13), [1], 1]) {
    expect((await update(patch)).error.code).toBe("INVALID_ARGUMENT");
  }
  for (const patch of [sized("a", 64 * KiB), nested(12)]) {
    expect(await update(patch)).toHaveProperty("settingsVersion");
  }
});

test("the stored settings stay within 96 KiB", async () => {
  const { get, update } = await newSettings();
  await update(sized("a", 64 * KiB));
  // Merging trades two braces for one comma.
  expect((await update(sized("b", 32 * KiB + 2))).error.code).toBe("INVALID_ARGUMENT");
  await update(sized("b", 32 * KiB + 1));
  expect(JSON.stringify((await get()).settings)).toHaveLength(96 * KiB);
});

test("rtl takes every documented key", async () => {
  const { get, update } = await newSettings();
  const rtl = {
    top: "uart",
    sources: ["rtl/**/*.sv"],
    exclude: ["*_old.sv"],
    fileList: "rtl/files.f",
    variables: { IP_ROOT: "ip" },
    includeDirs: [".", "rtl/include"],
    defines: { SYNTHESIS: true, WIDTH: 8, NAME: "a" },
    parameters: { DEPTH: 16, INIT: "8'hff" },
    blackboxes: ["sky130_*"],
    testbench: "uart_tb",
    plusargs: ["+seed=1"],
    passPattern: "^PASS",
    failPattern: "FAIL|ERROR",
  };
  await update({ rtl });
  expect((await get()).settings).toEqual({ rtl });
});

test.each([
  ["uart", "INVALID_ARGUMENT", "rtl"],
  [{ top: 1 }, "INVALID_ARGUMENT", "rtl.top"],
  [{ source: [] }, "INVALID_ARGUMENT", "Did you mean sources?"],
  [{ sources: "*.sv" }, "INVALID_ARGUMENT", "rtl.sources"],
  [{ exclude: ["[a"] }, "INVALID_ARGUMENT", "rtl.exclude[0]"],
  [{ defines: { "A B": 1 } }, "INVALID_ARGUMENT", "rtl.defines.A B"],
  [{ parameters: { A: [] } }, "INVALID_ARGUMENT", "rtl.parameters.A"],
  [{ passPattern: "(" }, "INVALID_ARGUMENT", "rtl.passPattern"],
  [{ fileList: "../a.f" }, "INVALID_PATH", "rtl.fileList"],
  [{ includeDirs: ["/include"] }, "INVALID_PATH", "rtl.includeDirs[0]"],
])("rtl as %j is %s, and nothing is stored", async (rtl, code, named) => {
  const { get, update } = await newSettings();
  const { error } = await update({ rtl, other: 1 });
  expect(error).toMatchObject({ code, message: expect.stringContaining(named) });
  expect((await get()).settings).toEqual({});
});
