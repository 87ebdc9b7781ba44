import { expect, test } from "vitest";
import { findEngines } from "../../cli/runner/engines/available.ts";
import { change, draft } from "../drafts/review-helpers.ts";
import { expectUsable } from "../support/browser.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { poolRunner, settled } from "../support/jobs.ts";
import { follow, open, texts } from "./project-pages.ts";

const MARKUP = "<b>x</b>";

const FILES = {
  "counter.v": `\`timescale 1ns/1ns
module counter(input clk, output reg [7:0] count = 0);
  always @(posedge clk)
    count <= count == 5 ? 8'hfe : count + 1;
endmodule
`,
  "counter_tb.v": `\`timescale 1ns/1ns
module counter_tb;
  reg clk = 0, unset, \\${MARKUP} = 1;
  wire [7:0] count;
  wire [3:0] floating = clk & unset & \\${MARKUP} & 0 ? 0 : 4'bz;
  counter dut(clk, count);
  always #5 clk = ~clk;
  always @(negedge clk) if (count == 8'hff) $error("count jumped");
  for (genvar i = 0; i < 60; i = i + 1) begin : g wire tap = count[i % 8]; end
  initial begin #1000 $display("done"); $finish; end
endmodule
`,
};

async function simulating() {
  const project = await newProject(FILES);
  const { engines } = await findEngines(false);
  await poolRunner(
    project.organization,
    engines.filter(({ name }) => name === "icarus"),
  );
  const simulate = async () =>
    succeeded(await project.call("jobs.run", { operation: "simulate", top: "counter_tb" })).jobId;
  return { ...project, simulate };
}

const reading = (page) => page.getByRole("status").textContent();
const rowOf = (page, name) => page.locator(".wv-row", { has: page.locator(`[title="counter_tb.${name}"]`) });
const atRest = (page) => page.locator("#viewer[aria-busy=false]").waitFor();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const inAddress = (page, name) => new URL(page.url()).searchParams.get(name);

test("leads from a failed test to its waveform, which keys and the pointer explore and the address keeps", async () => {
  const project = await simulating();
  const { results } = succeeded(await project.call("tests.run", { targets: ["counter_tb"] }));
  const page = await open(project, `jobs/${results[0].jobId}`);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  await follow(page, "button", "Run again with a waveform");
  await page.waitForURL((url) => !url.href.includes(results[0].jobId));
  await settled(project.call, page.url().split("/").at(-1));
  await page.reload();
  await follow(page, "link", "View the waveform");

  await eventually(() => reading(page)).toContain("Cursor 70 ns");
  await atRest(page);
  expect(await rowOf(page, "count").locator(".wv-values").textContent()).toBe("ff");
  expect(await rowOf(page, "unset").locator("path").getAttribute("class")).toBe("wv-x");
  expect(await rowOf(page, "floating").locator("path").getAttribute("class")).toBe("wv-z");
  expect((await texts(page, ".wv-row .wv-name b")).join()).toContain(MARKUP);

  await rowOf(page, "count").locator(".wv-name").click();
  for (const key of ["m", "ArrowLeft", "ArrowLeft", "r", "r", "r", "Alt+ArrowUp"])
    await page.keyboard.press(key);
  await eventually(() => reading(page)).toContain(
    "Cursor 55 ns Marker 70 ns Distance 15 ns counter_tb.count -2",
  );
  await page.getByLabel("Go to time").fill("0.5us");
  await page.keyboard.press("Enter");
  await page.getByLabel("Find the next time when").fill("counter_tb.count == 3");
  await page.keyboard.press("Enter");
  await eventually(() => reading(page)).toContain("Cursor 505 ns");

  await press(page, "Zoom to fit");
  const { x, y, width } = await page.locator(".wv-ruler").boundingBox();
  await page.mouse.move(x + width * 0.2, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.4, y + 10);
  await page.mouse.up();
  await eventually(() => Math.round(inAddress(page, "from") / 10)).toBe(20);
  await page.mouse.click(x + width * 0.527, y + 80);
  await eventually(() => reading(page)).toContain("Cursor 305 ns");
  await page.mouse.down();
  await page.mouse.move(x + width * 0.027, y + 80);
  await page.mouse.up();
  await eventually(() => Math.round(inAddress(page, "from") / 10)).toBe(30);
  await page.mouse.move(x + 1, y + 10);
  await page.mouse.wheel(0, -150);
  await eventually(() => Math.round(inAddress(page, "to") / 10)).toBe(40);
  await atRest(page);
  const drawn = await page.locator(".wv-chart").innerHTML();
  await page.reload();
  await atRest(page);
  expect(await page.locator(".wv-chart").innerHTML()).toBe(drawn);

  const asked = new Set();
  page.on("request", (request) => {
    const { signals = [] } = JSON.parse(
      new URLSearchParams(request.postData() ?? "").get("arguments") ?? "{}",
    );
    for (const name of signals) asked.add(name);
  });
  await page.getByLabel("Filter signals").fill("tap");
  await press(page, "Add all 60");
  await rowOf(page, "g[0].tap").locator("path").first().waitFor({ state: "attached" });
  await atRest(page);
  expect(asked.size).toBeLessThan(30);
  await press(page, "Remove");
  await rowOf(page, "g[0].tap").waitFor({ state: "detached" });
  expect(problems).toEqual([]);
});

test("opens two runs at their first difference, and shows the driving line as it ran", async () => {
  const project = await simulating();
  const bad = await project.simulate();
  const { version } = succeeded(await project.call("workspace.files.read", { path: "counter.v" }));
  const mended = FILES["counter.v"].replace("count == 5 ? 8'hfe : ", "");
  succeeded(await project.write("counter.v", mended, { fileVersion: version }));
  const good = await project.simulate();
  const page = await open(project, `jobs/${bad}/waves`);
  await page.getByLabel("Run to compare with").selectOption(good);
  await follow(page, "button", "Compare");
  await eventually(() => inAddress(page, "against")).toBe(good);
  await page
    .getByRole("region", { name: "First differences" })
    .getByRole("button", { name: /count$/ })
    .first()
    .click();
  await eventually(() => reading(page)).toMatch(/Cursor 55 ns .*count fe Other run 06/);
  await atRest(page);
  expect(await page.locator(".wv-row[aria-selected] .wv-differs").count()).toBe(1);
  expect(await rowOf(page, "clk").locator(".wv-differs").count()).toBe(0);

  await press(page, "Drivers");
  const line = page
    .getByRole("region", { name: "Drivers of" })
    .getByRole("link", { name: "counter.v:4" })
    .first();
  await line.waitFor();
  await expectUsable(page);
  await line.click();
  expect(await page.locator("#L4").textContent()).toContain("count == 5");
  expect(await page.locator(".notice").textContent()).toContain("The saved file has changed since");
});

test("the viewer's route reaches only its own tools, from its own page, for those who may run jobs", async () => {
  const project = await newProject();
  async function ask(page, name, formToken) {
    formToken ??= await page.locator("[name=formToken]").first().inputValue();
    const form = { formToken, name, arguments: JSON.stringify({ jobId: crypto.randomUUID() }) };
    return (await page.request.post(new URL("waves/tools", page.url()).href, { form })).json();
  }
  const owner = await open(project, "members");
  expect((await ask(owner, "jobs.result")).error).toContain("no job with that jobId");
  expect((await ask(owner, "jobs.run")).error).toContain("may call only");
  expect((await ask(owner, "jobs.result", "stale")).error).toContain("another site");
  const viewer = await open(project, "members", await project.newMember("viewer"));
  expect((await ask(viewer, "jobs.result")).error).toMatch(/role/i);
});

test("a counterexample to equivalence opens with the output of both designs", async () => {
  const design = (value) => `module top(input a, b, c, d, e, output y); assign y = ${value}; endmodule\n`;
  const project = await newProject({ "top.v": design("a") });
  const { engines } = await findEngines(false);
  await poolRunner(
    project.organization,
    engines.filter(({ name }) => name === "yosys"),
  );
  await change(project, { "top.v": design("b") });
  const { jobId } = succeeded(
    await project.call("jobs.run", { operation: "equivalence", top: "top", draft }),
  );
  const page = await open(project, `jobs/${jobId}/waves`);
  await atRest(page);
  const names = await page.locator(".wv-row [title]").evaluateAll((all) => all.map(({ title }) => title));
  expect(names.filter((name) => name.includes(".")).slice(0, 3)).toEqual(["top.y", "against.y", "top.a"]);
});
