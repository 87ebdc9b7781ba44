// `bondpad admin backup` runs while clients work, and `restore --replace` then takes their organization back.
// To the model, a backup is a copy of the project at one instant of its run, and a restore makes that the project.
import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SECRET } from "../../support/launch.ts";
import { Client } from "../client.ts";
import { openRelay } from "../relay.ts";
import { ACTIONS, writeMuch } from "../workload.ts";
import { LAST_READING, withClone } from "./calls.ts";

const CLIENTS = 2;
/** After so many failures the faults pause, since on a slow machine a command might never get through. */
const DISTURBED_TRIES = 2;
const MAX_TRIES = 6;

export async function openBackup(site) {
  const { world, history, projects, home } = site;
  const relay = await openRelay(site);
  const file = join(home.path, "backup.gz");
  let line = await world.connect(false);
  const team = { projects };
  const current = site.disturbed({
    canHangUp: true,
    send: (...request) => withClone(site, line).send(...request),
  });
  const clients = Array.from(
    { length: CLIENTS },
    (_, index) => new Client(current, history, site.randomFor("client", index), team),
  );
  const work = (steps, pause = 0) =>
    Promise.all(
      clients.map(async (client) => {
        for (let done = 0; done < steps; done++)
          await sleep(client.random.below(pause)).then(() => client.step(ACTIONS));
      }),
    );
  await work(4);
  const [{ projectId }] = projects;

  /** Runs a command until it gets through. Gives its report, and when that run began. */
  async function admin(args, afterFailure = () => {}) {
    for (let tries = 1; ; tries++) {
      site.isCalm = tries > DISTURBED_TRIES;
      const start = performance.now();
      const { ok, output, stdout } = await site.note(`admin.${args[0]}.run`, projectId, async () => {
        const ran = await home.run(["admin", "--json", ...args], {
          env: { BONDPAD_URL: relay.origin, BONDPAD_SECRET: SECRET },
        });
        const printed = ran.stdout + ran.stderr;
        return {
          ok: ran.status === 0,
          stdout: ran.stdout,
          output: printed,
          error: /a reset/.test(printed) && { code: "WAS_RESET" },
        };
      });
      site.isCalm = false;
      if (ok) return { start, report: JSON.parse(stdout) };
      assert(!/damage/.test(output) && tries < MAX_TRIES, `bondpad admin ${args[0]} fails: ${output}`);
      await relay.idle();
      afterFailure();
    }
  }

  const tellModel = (name, start, reply) =>
    history.calls.push({ name, args: { projectId }, attempts: [{ start, end: performance.now(), reply }] });

  async function backUp() {
    rmSync(file, { force: true });
    const leftNothing = () => assert(!existsSync(file), "A backup that failed left a file.");
    const { start } = await admin(["backup", file, "--organization", world.organizationId], leftNothing);
    tellModel("admin.backup", start, {});
  }

  async function restore() {
    const start = performance.now();
    const { report } = await admin(["restore", file, "--replace"]);
    tellModel("admin.restore", start, report.projects[0]);
    const old = line;
    for (let tries = 1; line === old; tries++) {
      try {
        await history.restarted;
        await world.enterWith(report.adminToken);
        line = await world.connect(false);
      } catch (error) {
        if (tries === MAX_TRIES) throw error;
        await sleep(100);
      }
    }
    const call = { name: "projects.get", args: { projectId }, insists: true };
    const { error } = await history.make(old, clients[0].random, call);
    assert.equal(error?.code, "UNAUTHENTICATED", "A token outlived a restore.");
  }

  async function step(random) {
    // Calls can come between the pages of a project only if it has several.
    if (random.chance(0.25)) await clients[0].step([[1, writeMuch]]);
    await Promise.all([backUp(), work(8, 80)]);
    await work(2);
    if (random.chance(0.3)) await clients[0].ask("admin.projects.nda", { protected: true });
    await restore();
    await work(2);
  }

  return { actors: [[1, step]], finish: () => clients[0].readAll(LAST_READING) };
}
