import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { formOf } from "../edge/oauth/app.ts";
import { succeeded } from "../support/gateway.ts";
import { PROVIDERS, useProviders } from "../support/providers.ts";
import { withDraft } from "./publish-helpers.ts";

const world = useProviders();
const sceneAt = (name) => withDraft(world[name], world.gateway.origin);
const reasonOf = ({ error }) => error?.details?.reason;

describe.each(PROVIDERS)("at %s", (name) => {
  test("a draft gets one request, which later calls update, until it is closed or merged there", async () => {
    const { project, remote, change, publish, state, branches } = await sceneAt(name);
    const { projectId, organization } = project;
    succeeded(await organization.admin("projects/review", { projectId, required: true }));
    const [main, before] = [remote.tip(), await state()];
    const operationId = randomUUID();
    const calls = await Promise.all([publish({ operationId }), publish({ operationId }), publish()]);
    const [{ url, branch, commit }] = calls.map((call) => succeeded(call));
    expect(calls).toMatchObject(calls.map(() => ({ url, commit })));
    expect(url).toBe(`${remote.url}/${name === "github" ? "pull" : "-/merge_requests"}/1`);
    expect(remote.pullRequests).toMatchObject([{ branch, target: "main", title: "fix" }]);
    expect(remote.pullRequests[0].body).toContain("No check has been run");
    expect([remote.tip(), remote.tip(branch), branches().length]).toEqual([main, commit, 2]);
    expect(await state()).toEqual(before);
    expect((await project.call("drafts.list")).drafts).toMatchObject([{ requestUrl: url }]);
    expect(await project.call("drafts.review", { draft: "fix" })).toMatchObject({ requestUrl: url });

    await change({
      "fix.txt": "two\n",
      "rtl/top_tb.sv": "module top_tb; top top(); initial $finish; endmodule\n",
    });
    succeeded(await project.call("drafts.submit", { draft: "fix", title: "Mend it", body: "Done.\n/merge" }));
    remote.pullRequests.push({
      number: 2,
      state: "open",
      branch,
      target: "main",
      title: "A fork's",
      fork: true,
    });
    expect(await publish()).toMatchObject({ url, created: false });
    expect(remote.pullRequests).toMatchObject([{ title: "Mend it", state: "open" }, { title: "A fork's" }]);
    expect(remote.pullRequests[0].body).toMatch(/testbench.*top_tb\.sv|top_tb\.sv.*testbench/i);
    expect(remote.git(["show", `${branch}:fix.txt`])).toBe("two");
    expect(remote.git(["rev-parse", `${branch}^`])).toBe(commit);

    const tip = remote.tip(branch);
    await change({ "fix.txt": "three\n" });
    for (const ending of ["closed", "merged"]) {
      remote.pullRequests[0].state = ending;
      expect((await publish()).error).toMatchObject({
        applied: "no",
        details: { reason: `request_${ending}`, url },
      });
    }
    expect([remote.tip(branch), remote.pullRequests.length]).toEqual([tip, 2]);

    succeeded(await project.call("drafts.discard", { draft: "fix" }));
    await change({ "other.txt": "new\n" });
    const later = succeeded(await publish());
    expect(later.url).toMatch(/\/3$/);
    expect(remote.git(["diff", "--name-only", "main", later.branch])).toBe("other.txt");
    expect(remote.tip(branch)).toBe(tip);
  });

  test("after any failure it says how far it came, and the same call again finishes the work", async () => {
    const { remote, publish, branches } = await sceneAt(name);
    const operationId = randomUUID();
    async function failing(kind, fault) {
      const mend = world[name].fail(kind, fault);
      return (await publish({ operationId }).finally(mend)).error;
    }
    const permission = name === "github" ? "Pull requests: read and write" : "Developer";
    remote.requestAccess = "none";
    expect((await publish({ operationId })).error).toMatchObject({
      applied: "no",
      message: expect.stringContaining(permission),
    });
    expect(branches()).toEqual(["main"]);

    remote.requestAccess = "read";
    expect(await failing("push", "drop after receiving")).toMatchObject({ applied: "maybe" });
    expect((await publish({ operationId })).error.message).toMatch(
      new RegExp(`${permission}.*is at the source`),
    );
    remote.requestAccess = "write";
    expect((await failing("request", "rate limit")).details.retryAfterSeconds).toBeGreaterThan(500);

    // This request arrives twice, so that the second is refused as a duplicate.
    const twice = async (honest) => (await honest()) && honest();
    const mend = world[name].fail("request", twice);
    const { branch, url } = succeeded(await publish({ operationId }).finally(mend));
    expect(await publish({ operationId })).toMatchObject({ url, replayed: true });
    expect(remote.pullRequests).toHaveLength(1);
    expect(remote.git(["rev-list", "--count", `main..${branch}`])).toBe("1");
  });
});

test("a reviewer's commits are merged, and a conflict or a branch that is not the draft's is left alone", async () => {
  const { remote, change, publish } = await sceneAt("github");
  const mend = world.github.fail("request", "drop after receiving");
  expect((await publish().finally(mend)).error.applied).toBe("maybe");
  const [{ branch }] = remote.pullRequests;
  const theirs = remote.commit({ "README.md": "Reviewed.\n" }, branch);
  expect(await publish()).toMatchObject({ commit: theirs, created: false });

  await change({ "fix.txt": "two\n" });
  expect(succeeded(await publish()).warnings.join()).toContain("pushed by others");
  expect(remote.git(["show", `${branch}:README.md`, `${branch}:fix.txt`])).toBe("Reviewed.\ntwo");
  expect(remote.pullRequests).toMatchObject([{ body: expect.stringContaining("pushed by others") }]);

  const clashing = remote.commit({ "fix.txt": "theirs\n" }, branch);
  await change({ "fix.txt": "three\n" });
  expect((await publish()).error.details).toMatchObject({
    reason: "unresolved_conflicts",
    paths: ["fix.txt"],
  });
  expect(remote.tip(branch)).toBe(clashing);
  await change({ "fix.txt": "theirs\n" });
  succeeded(await publish());
  expect(remote.git(["log", "-p", branch])).not.toContain("three");

  remote.git(["branch", "--force", branch, "main"]);
  expect(reasonOf(await publish())).toBe("branch_exists");
  expect(remote.tip(branch)).toBe(remote.tip());
});

test("it says what else leaves with a draft, and what its checks saw that stays behind", async () => {
  const { project, remote, commit, change, publish, setSource, account } = await sceneAt("gitlab");
  remote.commit({ "later.txt": "The source has moved on.\n" });
  expect(succeeded(await publish()).warnings).toBeUndefined();

  succeeded(await project.call("drafts.discard", { draft: "fix" }));
  await commit({ "unpushed.txt": "text\n" });
  await project.add({ "uncommitted.txt": "text\n", "both.txt": "text\n" });
  await change({ "both.txt": "more\n" });
  const { warnings, branch } = succeeded(await publish());
  expect(warnings).toEqual([
    expect.stringMatching(/uncommitted\.txt, which its commit lacks.*also holds.*both\.txt/),
    expect.stringContaining("1 commit"),
  ]);
  for (const warning of warnings) expect(remote.pullRequests[1].body).toContain(warning);
  expect(remote.git(["diff", "--name-only", `main...${branch}`])).toBe("both.txt\nunpushed.txt");

  const stranger = account.newRepository("other");
  expect(stranger.tip()).toBeNull();
  await setSource(stranger.url);
  expect(reasonOf(await publish())).toBe("no_commits");
  stranger.commit({ "other.txt": "Another design.\n" });
  expect(reasonOf(await publish())).toBe("unrelated_histories");
  expect(stranger.tip(branch)).toBeNull();
});

test("nothing leaves for another's draft, past a closed git.transfer, or once the project is protected", async () => {
  const { project, remote, publish, branches } = await sceneAt("github");
  const editor = project.callAs(await project.newMember("editor"));
  expect((await editor("drafts.publish", { draft: "fix" })).error.code).toBe("ROLE_REQUIRED");
  const { admin } = project.organization;
  succeeded(await admin("policy/update", { deny: ["git.transfer"] }));
  expect((await publish()).error.message).toContain("does the work of git.transfer");
  succeeded(await admin("policy/update", { allow: ["git.transfer"] }));
  remote.readOnly = true;
  expect((await publish()).error.message).toContain("Contents: read and write");
  remote.readOnly = false;
  expect(branches()).toEqual(["main"]);

  const push = world.github.hold("push");
  const publishing = publish();
  await push.reached;
  await project.protect();
  push.release();
  expect((await publishing).error).toMatchObject({ code: "NDA_PROJECT_PROTECTED", applied: "maybe" });
  expect(remote.pullRequests).toEqual([]);
});

test("the review page publishes after asking, and then links to the request", async () => {
  const { project, remote, account } = await sceneAt("gitlab");
  const { pathname } = new URL((await project.call("drafts.list")).drafts[0].url);
  const pageText = async () => (await account.session.get(pathname)).text();
  function pressPublish(page, more) {
    const form = page.split("<form").find((each) => each.includes(">Publish<"));
    const fields = [...formOf(form)].map(([field, value]) => [
      field,
      value.replaceAll("&quot;", '"').replaceAll("&#39;", "'"),
    ]);
    return account.session.post(pathname, { ...Object.fromEntries(fields), ...more });
  }
  const question = await (await pressPublish(await pageText())).text();
  expect(remote.pullRequests).toEqual([]);
  expect((await pressPublish(question, { formConfirmed: "true" })).headers.get("location")).toContain(
    "done=published",
  );
  expect(await pageText()).toContain(`href="${remote.url}/-/merge_requests/1"`);
});
