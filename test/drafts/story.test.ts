// From a bug to its merged fix, with an MCP client, the real engines and Chromium without scripts.
// STORY_CLONE and STORY_BUG run it on another project. docs/contributors/testing.md has an example.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findEngines } from "../../cli/runner/engines/available.ts";
import { follow, texts } from "../console/project-pages.ts";
import { signedInPage } from "../support/browser.ts";
import { eventually } from "../support/eventually.ts";
import { newOrganization, succeeded } from "../support/gateway.ts";
import { poolRunner } from "../support/jobs.ts";
import { callTool, mcpClient } from "../support/mcp.ts";

const { STORY_CLONE: clone, STORY_BUG: otherBug, STORY_PICTURES: pictures } = process.env;

const COUNTER = {
  "rtl/counter.v": `module counter(input clk, output reg [3:0] count = 0);
  always @(posedge clk) count <= count == 9 ? 4'd0 : count + 4'd1;
endmodule
`,
  "tb/counter_tb.v": `module counter_tb;
  reg clk = 0;
  wire [3:0] count;
  counter dut(.clk(clk), .count(count));
  initial begin
    repeat (20) #1 clk = !clk;
    #1 if (count === 0) $display("PASS"); else $fatal(1, "count is %0d", count);
    $finish;
  end
endmodule
`,
};
const { path, right, wrong, target } = otherBug
  ? JSON.parse(otherBug)
  : { path: "rtl/counter.v", right: "count == 9", wrong: "count == 10", target: "counter_tb" };

function filesWithBug() {
  const listed = () =>
    execFileSync("git", ["ls-files", "-z"], { cwd: clone, encoding: "utf8" }).split("\0").slice(0, -1);
  const files = clone
    ? Object.fromEntries(listed().map((name) => [name, readFileSync(join(clone, name))]))
    : COUNTER;
  expect(String(files[path])).toContain(right);
  return { ...files, [path]: String(files[path]).replace(right, () => wrong) };
}

async function picture(page, name) {
  if (!pictures) return;
  for (const [size, width] of Object.entries({ narrow: 390, wide: 1280 })) {
    await page.setViewportSize({ width, height: 800 });
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(pictures, `${name}-${size}-${colorScheme}.png`), fullPage: true });
    }
  }
}

test("an assistant's fix is returned, revised and merged as one commit", { timeout: 240_000 }, async () => {
  const organization = await newOrganization();
  const project = await organization.newProject(filesWithBug());
  const { projectId, generation } = project;
  succeeded(await project.call("git.stage", { paths: ["."] }));
  succeeded(await project.call("git.commit", { message: "Start" }));
  const lead = await project.newMember("owner");
  succeeded(await organization.admin("projects/review", { projectId, required: true }));
  const { engines } = await findEngines(false);
  await poolRunner(
    organization,
    engines.filter(({ name }) => name === "icarus" || (clone && name === "slang")),
  );

  const client = await mcpClient(await organization.connect({ name: "Chat app" }), "/mcp");
  const call = (tool, args) => callTool(client, tool, { projectId, generation, ...args });
  const draft = "mend-wrap";
  async function edit(oldText, newText, place) {
    const { version } = succeeded(
      await callTool(client, "workspace_files_read", { projectId, path, ...place }),
    );
    return call("workspace_files_edit", { path, fileVersion: version, edits: [{ oldText, newText }], draft });
  }
  async function runTests() {
    let run = succeeded(await call("tests_run", { draft, ...(!clone && { targets: [target] }) }));
    while (run.state === "running") run = succeeded(await call("tests_result", { runId: run.runId }));
    expect(run).toMatchObject({ draft });
    expect(run.results).toContainEqual(
      expect.objectContaining({ target, outcome: "passed", before: "failed" }),
    );
  }
  const submit = async () =>
    succeeded(
      await call("drafts_submit", {
        draft,
        title: `Make ${target} pass`,
        body: `A constant in ${path} was off by one.`,
      }),
    );

  succeeded(await edit(wrong, `${right} /* TODO */`));
  await runTests();
  const { url, draftVersion } = await submit();
  expect((await call("drafts_merge", { draft, draftVersion })).error.code).toBe("REVIEW_REQUIRED");

  const page = await signedInPage(organization, lead, { javaScriptEnabled: false });
  await page.goto(`${organization.origin}/console/projects/${projectId}/files`);
  await follow(page, "link", /^Drafts ?1 waiting$/);
  await picture(page, "list");
  await follow(page, "link", `Make ${target} pass`);
  expect(page.url()).toBe(url);
  expect((await texts(page, ".diff ins")).join("")).toContain("TODO");
  await page.locator(".added a").click();
  await page
    .getByLabel(/^Comment on line/)
    .and(page.locator("textarea"))
    .fill("Take the TODO out.");
  await picture(page, "comment");
  await follow(page, "button", "Add comment");
  await page.getByLabel("Comment", { exact: true }).fill("Nearly there.");
  await follow(page, "button", "Return with this comment");
  await page.getByText("Returned.").waitFor();

  const returned = succeeded(await call("drafts_review", { draft }));
  expect(returned.state).toBe("open");
  expect(returned.comments).toMatchObject([
    {
      user: "A member",
      text: "Take the TODO out.",
      path,
      lineText: expect.stringContaining("TODO"),
      changed: false,
    },
    { text: "Nearly there.", returned: true },
  ]);
  succeeded(await edit(" /* TODO */", "", { draft }));
  const revised = succeeded(await call("drafts_review", { draft }));
  expect(revised.comments[0].changed).toBe(true);
  expect(revised.checks).toContainEqual(expect.objectContaining({ target, current: false }));
  await page.goto(url);
  await picture(page, "out-of-date");
  await runTests();
  await submit();

  await page.goto(url);
  for (const button of ["Run with a waveform", "Run the base with one, to compare"]) {
    await follow(page, "button", `${button}: ${target}`);
    await eventually(() => page.reload().then(() => page.locator("[data-live]").count())).toBe(0);
  }
  const both = page.getByRole("link", { name: `Waveform with the base's over it: ${target}` });
  const viewer = await page.request.get(organization.origin + (await both.getAttribute("href")));
  expect(await viewer.text()).toContain(`Base of draft ${draft}`);
  await page.goto(`${url}?view=split`);
  await picture(page, "side-by-side");
  await page.goto(url);
  await picture(page, "review");
  const asks = await page.locator("#warnings").isVisible();
  await follow(page, "button", "Merge");
  if (asks) await follow(page, "button", "Merge all the same");
  await page.getByText("Merged as").waitFor();
  await picture(page, "merged");

  const { commits } = succeeded(await project.call("git.history"));
  expect(commits.map(({ subject }) => subject)).toEqual([`Make ${target} pass`, "Start"]);
  const commit = succeeded(await project.call("git.show", { commit: commits[0].commit }));
  expect(commit).toMatchObject({ author: expect.stringContaining("Owner"), files: [{ path }] });
  expect(commit.body).toContain("Chat app");
  expect(commit.body).toContain(lead.email);
  expect(String(await project.bytes(path))).toContain(right);
  const closed = succeeded(await call("drafts_review", { draft }));
  expect(closed.checks).toContainEqual(expect.objectContaining({ target, before: "failed", current: true }));
});
