import { expect, test } from "vitest";
import { eventually } from "../support/eventually.ts";
import { heldEngine, poolRunner } from "../support/jobs.ts";
import { finishTests, TWO_TESTS } from "../support/targets.ts";
import { ready, withSlack } from "./helpers.ts";

const world = withSlack();

const resultsIn = (...replies) =>
  replies.flatMap(({ inbox }) => inbox.messages).filter(({ text }) => text.includes("has ended"));

async function setUp() {
  const scene = await ready(world, TWO_TESTS, "execute");
  const engine = heldEngine("icarus");
  await poolRunner(scene.organization, [engine]);
  const awaited = () => scene.organization.sql("SELECT 1 FROM slack_results WHERE request IS NOT NULL");
  return { ...scene, engine, noneAwaited: () => eventually(awaited).toEqual([]) };
}

test("Confirm twice gives one run and one result, and a run that is free needs no Confirm", async () => {
  const { user, project, engine, noneAwaited } = await setUp();
  expect((await user.type("test uart_tv")).shown).toContain("Did you mean uart_tb?");
  const offer = await user.type("test");
  expect(offer.shown).toContain("*4 credits*");
  expect((await project.call("jobs.list")).jobs).toEqual([]);

  const presses = await Promise.all([user.press(offer, "confirm"), user.press(offer, "confirm")]);
  await finishTests(engine, { fifo_tb: {}, uart_tb: { passed: false, summary: "<!channel> bad parity" } });
  await eventually(() => resultsIn(...presses)).toHaveLength(1);
  const late = await user.press(offer, "confirm");
  await noneAwaited();
  const [result, ...more] = resultsIn(...presses, late);
  expect(more).toEqual([]);
  expect(await project.sql("SELECT id FROM test_runs")).toHaveLength(1);
  expect(result.shown).toMatch(/Did not pass[^]*`uart_tb`.*<!channel> bad parity[^]*`fifo_tb` Passed/);
  expect(result.links[0]).toMatch(/\/jobs\/[\w-]+\/log$/);
  expect(await user.press(result, "share")).toMatchObject({
    response_type: "in_channel",
    shown: expect.stringContaining("bad parity"),
  });

  const free = await user.type("test fifo*");
  await eventually(() => resultsIn(free)[0]?.shown).toMatch(/white_check_mark: \*Passed\*[^]*cached/);
});

test("protecting the project for a moment drops the result", async () => {
  const { user, project, engine, noneAwaited } = await setUp();
  const pressed = await user.press(await user.type("test uart_tb"), "confirm");
  await eventually(() => engine.runs).toHaveLength(1);
  await project.protect();
  await project.sql("UPDATE guard SET protected = 0");
  await noneAwaited();
  expect(resultsIn(pressed)).toEqual([]);
});
