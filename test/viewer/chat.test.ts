import { expect, onTestFinished, test } from "vitest";
import { findEngines } from "../../cli/runner/engines/available.ts";
import { MAX_RESPONSE_BYTES } from "../../shared/base/limits.ts";
import { change, commitAll, draft } from "../drafts/review-helpers.ts";
import { expectAccessible, newPage } from "../support/browser.ts";
import { eventually } from "../support/eventually.ts";
import { newOrganization, newProject, post, succeeded } from "../support/gateway.ts";
import { heldEngine, poolRunner } from "../support/jobs.ts";
import { officialClients, rpc } from "../support/mcp.ts";
import { finishTests, TWO_TESTS } from "../support/targets.ts";
import { chatIn } from "./chat-host.ts";

const ROUTE = "/mcp/assist";
const MARKUP = "<img/src=x>";

const counter = (step) => `\`timescale 1ns/1ns
module counter(input clk, output reg [7:0] count = 0);
  always @(posedge clk) count <= count + ${step}; // ${MARKUP}
endmodule
`;
const FILES = {
  "counter.v": counter(2),
  "counter_tb.v": `\`timescale 1ns/1ns
module counter_tb;
  reg clk = 0, \\${MARKUP} = 1;
  wire [7:0] count;
  counter dut(clk & \\${MARKUP} , count);
  always #5 clk = ~clk;
  initial begin #100 if (count == 10) $display("PASS"); else $error("${MARKUP} count is wrong"); $finish; end
endmodule
`,
};

async function chatAbout(project, who = project.organization.owner) {
  const page = await newPage({ viewport: { width: 390, height: 900 } });
  await page.clock.install();
  const chat = await chatIn(page, await officialClients["@modelcontextprotocol/client"](who, ROUTE));
  onTestFinished(() => expect(chat.problems).toEqual([]));
  const main = chat.view.locator("main");
  return {
    ...chat,
    page,
    show: (name, args) => chat.show(name, { projectId: project.slug, ...args }),
    press: (name) => chat.view.getByRole("button", { name, exact: true }).click(),
    says: (text) => eventually(() => main.textContent()).toContain(text),
    /** Lets minutes pass until the view has asked again, but none while it awaits an answer, which would time out. */
    saysInTime: (text) =>
      eventually(async () => {
        await page.clock.fastForward(60_000);
        await chat.answered();
        return main.textContent();
      }).toContain(text),
    expectSound: async () => {
      const frame = page.frames()[1];
      expect(await frame.evaluate("[document.images.length, document.documentElement.scrollWidth]")).toEqual([
        0, 390,
      ]);
      await expectAccessible(frame);
    },
  };
}

test.for(Object.keys(officialClients))("%s finds each tool's view, which fits a response", async (name) => {
  const { owner } = await newOrganization();
  const client = await officialClients[name](owner, ROUTE);
  const opening = (await client.listTools()).tools.filter(({ _meta }) => _meta.ui);
  expect(opening.map((tool) => tool.name).toSorted()).toEqual([
    "drafts_review",
    "drafts_submit",
    "jobs_run",
    "sources_hierarchy",
    "tests_run",
    "waves_compare",
  ]);
  const { resources } = await client.listResources();
  expect(new Set(resources.map(({ uri }) => uri))).toEqual(
    new Set(opening.map(({ _meta }) => _meta.ui.resourceUri)),
  );
  for (const { uri } of resources) {
    const reply = await client.readResource({ uri });
    expect(reply.contents).toMatchObject([
      {
        mimeType: "text/html;profile=mcp-app",
        _meta: { ui: { csp: { connectDomains: [], resourceDomains: [] } } },
      },
    ]);
    expect(Buffer.byteLength(JSON.stringify(reply))).toBeLessThan(MAX_RESPONSE_BYTES - 1024);
  }
  await expect(client.readResource({ uri: "ui://bondpad/other.html" })).rejects.toThrow("No such resource");
});

test("a view's page needs a token, and a request of its own", async () => {
  const { owner } = await newOrganization();
  const params = { uri: "ui://bondpad/waves.html" };
  expect((await rpc({ ...owner, token: "wrong" }, "resources/read", params)).error.code).toBe(
    "UNAUTHENTICATED",
  );
  const batch = [1, 2].map((id) => ({ jsonrpc: "2.0", id, method: "resources/read", params }));
  expect((await post(owner.origin + ROUTE, owner.token, batch)).error.message).toContain("alone");
});

test("views lead from a failing test to a reviewed fix, until the project is protected", async () => {
  const project = await newProject(FILES);
  const { engines } = await findEngines(false);
  await poolRunner(
    project.organization,
    engines.filter(({ name }) => name === "icarus"),
  );
  await commitAll(project);
  const { show, says, saysInTime, press, view, page, expectSound } = await chatAbout(project);
  const targets = ["counter_tb"];

  const run = await show("tests_run", { targets });
  await says("Tests of the saved files Did not pass");
  await press("Log of counter_tb");
  await view.locator(".log").getByText(`${MARKUP} count is wrong`).waitFor();
  await expectSound();

  await change(project, { "counter.v": counter(1) });
  const bad = await show("jobs_run", { target: "counter_tb" });
  await press("Show the waveform");
  await says("Cursor 100 ns");

  const good = succeeded(await project.call("jobs.run", { target: "counter_tb", draft }));
  const comparison = await show("waves_compare", { jobId: bad.jobId, against: good.jobId });
  await says(`count <= count + 2;`);
  await view.locator(".wv[aria-busy=false]").waitFor();
  await says(MARKUP);
  await expectSound();

  succeeded(await project.call("tests.run", { targets, draft }));
  const submitted = await show("drafts_submit", { draft, title: MARKUP });
  await says(`${MARKUP}Waiting for review`);
  expect(await view.locator(".diff :is(del, ins)").allTextContents()).toEqual(["2", "1"]);
  expect(await view.locator(".checks li", { hasText: "counter_tb" }).locator("dl").textContent()).toBe(
    "BeforeDid not passAfterPassed",
  );
  await press("Open it in the console");
  await eventually(() => page.evaluate("window.opened")).toBe(submitted.url);
  await expectSound();
  await change(project, { "counter.v": counter(3) });
  await saysInTime("The draft has changed since");
  await says("Out of date");
  await run.replay();
  await says("Tests of the saved files");
  expect(await view.locator("main").textContent()).not.toContain("since this run");
  await show("tests_run", { targets, draft });
  await says("Tests of draft");
  await change(project, { "counter.v": counter(4) });
  await saysInTime("has changed since this run");

  await comparison.replay();
  await view.locator(".wv[aria-busy=false]").waitFor();
  await project.protect();
  await press("Zoom in");
  await says("Bondpad cannot show");
  // A conversation that is opened again hands each view its stored result.
  for (const shown of [undefined, run, submitted]) {
    await shown?.replay();
    await says("protect");
    expect(await view.locator("main").innerHTML()).not.toMatch(/count/);
  }
});

test("a view follows a run to its end, and finds out by itself that its token is revoked", async () => {
  const project = await newProject(TWO_TESTS);
  const engine = heldEngine("icarus");
  await poolRunner(project.organization, [engine]);
  const connection = await project.organization.connect();
  const { show, says, saysInTime, view } = await chatAbout(project, connection);
  await show("tests_run", { targets: ["*_tb"], waitSeconds: 0 });
  await says("2 still to end");
  await finishTests(engine, { fifo_tb: { passed: true }, uart_tb: { passed: false } });
  await saysInTime("1 failed, 1 passed.");

  succeeded(await project.organization.admin("tokens/revoke", { tokenId: connection.tokenId }));
  await saysInTime("The connection was revoked");
  expect(await view.locator("main").innerHTML()).not.toContain("_tb");
});

test("the hierarchy draws every page, follows the theme, and asks nothing while it is folded or out of sight", async () => {
  const cells = Array.from({ length: 55 }, (_, at) => `  leaf u${at}();\n`).join("");
  const project = await newProject({
    "top.v": `module top; // ${MARKUP}\n${cells}endmodule\nmodule leaf; endmodule\nmodule spare; endmodule\n`,
  });
  const chat = await chatAbout(project);
  const { show, says, saysInTime, press, view, page, calls } = chat;
  await show("sources_hierarchy", { offset: 50 });
  await says("Show the hierarchy");
  expect(calls).toEqual([]);
  await press("Show the hierarchy");
  await says("55 instances under top");
  expect(await view.locator(".drawing").evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
  await view.locator(".root a").first().click();
  await says(`module top; // ${MARKUP}`);

  const background = () => view.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor);
  expect(await background()).toBe("rgb(255, 255, 255)");
  await chat.change({ theme: "dark" });
  await eventually(background).toBe("rgb(22, 27, 34)");
  await chat.expectSound();
  await chat.change({ styles: { variables: { "--color-background-primary": "rgb(1, 2, 3)" } } });
  await eventually(background).toBe("rgb(1, 2, 3)");
  await press("Expand");
  await says("Shrink");
  await view.getByRole("link", { name: "spare" }).click();
  await says("0 instances under spare");

  const moveBy = (margin) =>
    page.locator("iframe").evaluate((frame, by) => (frame.style.marginTop = by), margin);
  const leaving = view
    .locator("main")
    .evaluate(
      (main) =>
        new Promise((resolve) =>
          new IntersectionObserver(([seen]) => seen.isIntersecting || resolve(0)).observe(main),
        ),
    );
  await page.evaluate("document.documentElement.style.overflowAnchor = 'none'");
  await moveBy("9000px");
  await leaving;
  const asked = calls.length;
  await page.clock.fastForward(600_000);
  await project.protect();
  expect(calls).toHaveLength(asked);
  await moveBy("0");
  await saysInTime("Bondpad cannot show the hierarchy");
  expect(await view.locator("main").innerHTML()).not.toMatch(/spare|module/);
});
