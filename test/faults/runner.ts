// A runner of the real link and the real steps, with an engine that does nothing and a line that loses replies.
import { setTimeout as sleep } from "node:timers/promises";
import { ServerError } from "../../cli/base/errors.ts";
import { pairsOf } from "../../cli/runner/engines/available.ts";
import { Link } from "../../cli/runner/link.ts";
import { runJob } from "../../cli/runner/run-job.ts";
import { KIND_NAMES } from "../../shared/jobs/kinds/index.ts";
import { post } from "../support/http.ts";
import { NO_REPLY } from "./world.ts";

export async function startRunner(world, history, random) {
  const { token } = await world.admin("runners/create", { name: "light", pool: true });
  const line = { send: ({ name, args }) => post(`${world.origin}/${name.replace(".", "/")}`, token, args) };
  const client = {
    async post(route, args) {
      const call = { name: route.slice(1).replace("/", "."), args };
      const attempt = await history.attempt(line, call);
      history.calls.push({ ...call, attempts: [attempt] });
      if (attempt.reply === NO_REPLY || random.chance(0.03)) throw new Error("The reply was lost.");
      if (attempt.reply.error) throw new ServerError(attempt.reply.error);
      return attempt.reply;
    },
  };

  async function run(_, signal) {
    await sleep(random.below(80), undefined, { signal });
    const artifacts = [{ name: "run.log", bytes: Buffer.from(random.word()), truncated: false }];
    return { completed: true, passed: true, summary: "Done.", diagnostics: [], artifacts };
  }
  const engines = ["slang", "yosys"].map((name) => ({ name, kinds: KIND_NAMES, run }));

  const shutdown = new AbortController();
  const online = Promise.withResolvers();
  let inHand;
  async function take(offer) {
    await runJob(client, engines, offer, shutdown.signal).catch(() => "dropped");
    inHand = undefined;
    link.announce();
  }
  const link = new Link(
    { url: world.origin, token },
    {
      presence: () => ({ runs: pairsOf(engines), idle: !inHand }),
      online: online.resolve,
      offline() {},
      wipeBuilds() {},
      offered: (offer) => void (inHand ??= take(offer)),
    },
  );
  const ended = link.keepOpen(shutdown.signal);
  await online.promise;
  return {
    close() {
      shutdown.abort();
      return ended;
    },
  };
}
