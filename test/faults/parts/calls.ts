// Clients that share projects through the tools, with runners for their jobs. The model explains what they are told.
import { setTimeout as sleep } from "node:timers/promises";
import { checkCredits } from "../checks/credits.ts";
import { Client } from "../client.ts";
import { CLONE, scratchGit } from "../git.ts";
import { startRunner } from "../runner.ts";
import { isClients } from "../site.ts";
import { ACTIONS, DELETION, DENIABLE, FULL_READING } from "../workload.ts";

const TEAMS = 4;
const CLIENTS_A_DESK = 3;
const RUNNERS = 2;

/** A line that also takes `git.clone`, which is how the model sees the content of commits. */
export function withClone(site, line) {
  async function clone({ projectId }) {
    using scratch = scratchGit(site, line.token);
    const { ok, output } = await scratch.attempt(...CLONE, `${site.world.origin}/git/${projectId}`, ".");
    if (!ok) return { error: { code: /remote: ([A-Z_]+):/.exec(output)?.[1] ?? "CLONE_FAILED", output } };
    const commits = (await scratch.git("log", "--all", "--topo-order", "--format=%T %s")).map((row) =>
      row.split(" "),
    );
    return { subjects: commits.map(([, subject]) => subject), tree: commits[0]?.[0] };
  }
  return {
    ...line,
    send: (call, signal) => (call.name === "git.clone" ? clone(call.args) : line.send(call, signal)),
  };
}

export const LAST_READING = [...FULL_READING, ({ ask }) => ask("git.clone")];

export async function openCalls(site) {
  const { world, history, projects, closing } = site;
  const teams = Array.from({ length: TEAMS }, () => ({ projects }));
  const clients = [];
  for (let index = 0; index < TEAMS * CLIENTS_A_DESK; index++) {
    const line = withClone(site, await closing(world.connect(index % CLIENTS_A_DESK === 1)));
    clients.push(new Client(line, history, site.randomFor("client", index), teams[index % TEAMS]));
  }
  for (let index = 0; index < RUNNERS; index++)
    await closing(startRunner(world, history, site.randomFor("runner", index)));
  const adminLine = await world.connect(false);
  const policy = site.randomFor("policy");
  const actions = [...ACTIONS, DELETION];
  let [balance, wanted] = [undefined, 1];

  const progress = () => history.calls.filter(isClients).length / wanted;

  async function updatePolicy(args) {
    while ((await history.make(adminLine, policy, { name: "admin.policy.update", args })).error)
      await sleep(10);
  }

  /** Evictions and changes of policy go on all through a round. */
  async function play(round, size) {
    wanted = size;
    const faults = site.randomFor("faults", round);
    const { used } = await world.admin("credits/get");
    // Now and then the credits run out before the round does.
    const limit = used + Math.ceil(size / 100) + faults.below(size / 10);
    balance = { ...(await world.admin("credits/set", { limit })), time: Date.now() };

    const repeat = async (step) => {
      while (site.progress() < 1) await step();
    };
    await Promise.all([
      ...clients.map((client) => repeat(() => client.step(actions))),
      repeat(async () => {
        await sleep(faults.below(400));
        await history.restarted;
        await site.evict(
          faults.chance(0.2) ? undefined : faults.pick([...projects].slice(-2 * TEAMS))?.projectId,
        );
      }),
      repeat(async () => {
        const tools = [policy.pick(DENIABLE), policy.pick(DENIABLE)];
        await updatePolicy({ deny: tools });
        await sleep(policy.below(200));
        await updatePolicy({ allow: tools });
        await sleep(policy.below(400));
      }),
    ]);
  }

  async function finish() {
    const readers = clients.slice(0, TEAMS);
    await Promise.all(readers.map((client) => client.readAll(LAST_READING)));

    // An archive that a denial breaks off leaves a snapshot, which only its timer frees.
    const reading = ["workspace.files.read"];
    await Promise.all([
      ...readers.map(({ ask }) => ask("download.archive")),
      updatePolicy({ deny: reading }),
    ]);
    await updatePolicy({ allow: reading });
  }

  return {
    play,
    progress,
    finish,
    check: (calls) => site.report("credits", checkCredits(world, calls, balance)),
  };
}
