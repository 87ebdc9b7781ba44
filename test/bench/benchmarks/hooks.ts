// What subscriptions add to a write, whether their receiver is quick or never answers.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { KiB } from "../../../shared/base/limits.ts";
import { Connection, timeOn } from "../support/connection.ts";
import { startGateway } from "../support/gateway.ts";
import { compare } from "../support/measure.ts";
import { rtlText } from "../support/rtl.ts";

const SUBSCRIPTIONS = 3;
const TURNS = { warmUps: 300, rounds: 1501 };

/** Each side has a workerd of its own, or sending the events would slow both alike. */
async function writer(scratch, stack) {
  const gateway = stack.use(
    await startGateway(scratch, { variables: { BONDPAD_ALLOWED_HOSTS: "127.0.0.1" } }),
  );
  const place = { ...(await gateway.newProject([["top.sv", ""]])), path: "top.sv" };
  let { version, manifestVersion } = await gateway.call("workspace.files.stat", place);
  const connection = stack.use(await Connection.open(gateway.origin));
  const times = [];
  return {
    subscribe: (url) =>
      gateway.admin("subscriptions/create", { projectId: place.projectId, url, events: ["files.changed"] }),
    mean: () => times.slice(TURNS.warmUps).reduce((sum, time) => sum + time) / TURNS.rounds,
    write: async () => {
      const args = { ...place, content: rtlText(times.length, KiB), fileVersion: version, manifestVersion };
      const { elapsed, result } = await timeOn(connection, gateway, "workspace.files.write", args);
      assert.notEqual(result.version, version);
      ({ version, manifestVersion } = result);
      times.push(elapsed);
      return elapsed;
    },
  };
}

async function row(scratch, kind) {
  await using stack = new AsyncDisposableStack();
  let arrived = 0;
  const receiver = createServer((request, response) => {
    arrived++;
    if (kind === "quick") request.resume().on("end", () => response.end());
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  stack.defer(() => receiver.close().closeAllConnections());

  const [subscribed, plain] = [await writer(scratch, stack), await writer(scratch, stack)];
  for (let count = 0; count < SUBSCRIPTIONS; count++)
    await subscribed.subscribe(`http://127.0.0.1:${receiver.address().port}/${count}`);
  const figures = await compare({ measured: subscribed.write, against: plain.write }, TURNS);

  const expected = SUBSCRIPTIONS * (kind === "quick" ? TURNS.warmUps + TURNS.rounds : 1);
  for (let waits = 0; waits < 300; waits++) if (arrived < expected) await sleep(100);
  assert.ok(arrived >= expected, `${arrived} of ${expected} events arrived`);
  return {
    name: `write, ${SUBSCRIPTIONS} ${kind} receivers : none`,
    unit: "ms",
    atMost: 1.2,
    note: `With ${kind} receivers, the ratio of the mean writes is ${(subscribed.mean() / plain.mean()).toFixed(2)}.`,
    ...figures,
  };
}

export default async function hooks({ scratch }) {
  return [await row(scratch, "quick"), await row(scratch, "hanging")];
}
