// Runs the released runner against this checkout's gateway, and this checkout's runner against the released one.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { program } from "commander";
import { checkJobs, checkLeftAlone, checkTargets, checkTerminal, DESIGN, queueLaterKinds } from "./checks.ts";
import { buildCommit, startGateway } from "./release.ts";

const RELEASED_COMMIT = "3f5e16c";

const { keep } = program
  .name("npm run releases --")
  .option("--keep <folder>", "builds the release under this folder, where the next run finds it")
  .parse()
  .opts();

const scratch = mkdtempSync(join(tmpdir(), "bondpad-releases-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const current = { name: "current", root: process.cwd() };
const released = {
  name: "released",
  root: resolve(process.env.INIT_CWD ?? ".", keep ?? scratch, RELEASED_COMMIT),
};
buildCommit(RELEASED_COMMIT, released.root);

const design = join(scratch, "design");
mkdirSync(design);
for (const [name, text] of Object.entries(DESIGN)) writeFileSync(join(design, name), text);

{
  console.log("The released runner, with the current gateway:");
  await using gateway = await startGateway(current, design, join(scratch, "current"));
  const laterJobs = await queueLaterKinds(gateway, current);
  await gateway.withRunner(released, async () => {
    await checkJobs(gateway);
    await checkLeftAlone(gateway, laterJobs, current);
    await checkTargets(gateway, current);
    await checkTerminal(gateway);
  });
}
{
  console.log("The current runner, with the released gateway:");
  await using gateway = await startGateway(released, design, join(scratch, "released"));
  await gateway.withRunner(current, async () => {
    await checkJobs(gateway);
    await checkTerminal(gateway);
  });
}
console.log("The releases work together.");
