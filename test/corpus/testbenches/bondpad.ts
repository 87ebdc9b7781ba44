// Bondpad as a user meets it: a server, a runner, `bondpad push`, and jobs with no pattern set.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { findEngines } from "../../../cli/runner/engines/available.ts";
import { startRunner } from "../../../cli/runner/runner.ts";
import { root, startGateway } from "../../bench/support/gateway.ts";
import { run } from "../../bench/support/programs.ts";
import { settled, submissionFor } from "../../support/job-calls.ts";
import { writeFiles } from "./checkout.ts";

export async function startBondpad(scratch) {
  const gateway = await startGateway(scratch);
  const { token } = await gateway.admin("runners/create", { name: "corpus", pool: true });
  const { engines } = await findEngines(false);
  const runner = startRunner({ url: gateway.origin, token }, engines, () => {});
  await runner.online;
  return {
    async push(files) {
      const place = await gateway.newProject();
      await pushFiles(gateway, place, mkdtempSync(join(scratch, "push-")), files);
      return projectAt(gateway, place, files);
    },
    async [Symbol.asyncDispose]() {
      await runner.stop();
      await gateway.stop();
    },
  };
}

async function pushFiles({ origin, token }, { projectId }, home, files) {
  const tree = join(home, "tree");
  writeFiles(tree, files);
  // As in the checkout, a file is tracked even if a .gitignore matches it.
  await run(tree, "git", ["init", "--quiet"]);
  await run(tree, "git", ["add", "--all", "--force"]);
  const args = [join(root, "cli/bin.js"), "push", tree, "--project", projectId];
  await run(tree, process.execPath, args, { BONDPAD_URL: origin, BONDPAD_TOKEN: token, HOME: home });
}

function projectAt(gateway, place, files) {
  const call = (tool, args) => gateway.call(tool, { ...place, ...args });

  async function write(path, bytes) {
    const { version } = await gateway.call("workspace.files.read", {
      projectId: place.projectId,
      path,
      encoding: "base64",
    });
    const content = bytes.toString("base64");
    const changes = [{ op: "write", path, fileVersion: version, content, encoding: "base64" }];
    await call("workspace.files.apply", { changes });
  }

  async function simulate({ file, top, engine }) {
    const estimate = await call("jobs.estimate", { operation: "simulate", top, paths: [file] });
    if (!estimate.offers.some((offer) => offer.engine === engine))
      return { outcome: "not_run", summary: estimate.reason ?? `There is no offer of ${engine}.` };
    const { jobId } = await call("jobs.submit", submissionFor(estimate, engine));
    await settled(call, jobId);
    const { outcome, summary } = await call("jobs.result", { jobId });
    return { outcome, summary };
  }

  return {
    async run(testbench, fault, seconds) {
      await gateway.admin("policy/update", { jobTimeoutSeconds: seconds });
      if (fault) await write(fault.path, fault.bytes);
      const result = await simulate(testbench).catch((error) => ({
        outcome: "not_run",
        summary: error.message,
      }));
      if (fault) await write(fault.path, files[fault.path]);
      return result;
    },
  };
}
