import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openSqlite } from "../../../cli/local/sqlite.ts";
import { ORGANIZATION_MIGRATIONS as ORGANIZATION } from "../../../shared/objects/organization/migrations.ts";
import { openOrganization } from "../../../shared/objects/organization/modules.ts";
import { WORKSPACE_MIGRATIONS as WORKSPACE } from "../../../shared/objects/workspace/migrations.ts";
import { openWorkspace } from "../../../shared/objects/workspace/modules.ts";
import { connected, question, slotOf } from "../../ai/helpers.ts";
import { startMock } from "../../ai/mock.ts";
import { newHook } from "../../hooks/inbound-helpers.ts";
import { startSlack } from "../../slack/mock.ts";
import { eventually } from "../../support/eventually.ts";
import { ownGateway, succeeded } from "../../support/gateway.ts";
import { SECRET } from "../../support/launch.ts";
import { connectProvider, useProviders } from "../../support/providers.ts";
import { subscribedReceiver } from "../../support/receiver.ts";
import { Home } from "../../cli/harness.ts";
import { admin, backUp, operator, restore } from "./helpers.ts";

const NEW_SECRET = "the secret that takes the old one's place";
const providers = useProviders();

test("a rotation knows every column that the schema marks as encrypted", () => {
  const marked = [...ORGANIZATION, ...WORKSPACE]
    .join("")
    .split("CREATE TABLE ")
    .flatMap((table) =>
      [...table.matchAll(/(\w+) TEXT.*-- encrypted/g)].map(
        ([, column]) => `${table.split(" ")[0]}.${column}`,
      ),
    );
  const opened = [openOrganization, openWorkspace].map((open) =>
    open({ storage: openSqlite(":memory:") }, {}),
  );
  expect(
    opened
      .flatMap(({ features }) => features.flatMap(({ sealed = [] }) => sealed))
      .map(({ table, column }) => `${table}.${column}`)
      .toSorted(),
  ).toEqual(marked.toSorted());
});

test("stored secrets work during a rotation and after it, and a restore takes them over by the same way", async () => {
  const mock = await startMock();
  onTestFinished(() => mock.stop());
  using slack = await startSlack();
  const variables = { ...mock.variables, ...slack.variables, ...providers.variables };
  let gateway = await ownGateway(variables);
  const { origin, stateFolder } = gateway;
  async function restartWith(secrets) {
    await gateway.stop();
    gateway = await ownGateway({ ...variables, ...secrets }, stateFolder, Number(new URL(origin).port));
  }

  const organization = await connected({ mock, gateway }, ["openai"]);
  const project = await organization.newProject();
  const receiver = await subscribedReceiver(project, ["files.changed"]);
  const hook = await newHook(project, { signature: "standard", fetch: false, commitStatus: false });
  await connectProvider(organization, providers.gitlab);
  succeeded(await organization.admin("slack/install", { botToken: slack.newTeam().botToken }));
  const own = await organization.session.newToken();
  const file = await backUp(organization);

  async function useSecrets() {
    const events = receiver.taken.length;
    succeeded(await own.call("ai.chat", question("openai")));
    succeeded(await own.call("providers.repositories", { provider: "gitlab", installationId: null }));
    succeeded(await hook.send({ type: "ping" }));
    await project.add({ [`${events}.sv`]: "" });
    await eventually(() => receiver.taken.length).toBe(events + 1);
  }
  const rotate = async () => (await admin(origin, ["secrets", "rotate"], NEW_SECRET)).json;

  await restartWith({ BONDPAD_SECRET: NEW_SECRET, BONDPAD_PREVIOUS_SECRET: SECRET });
  await useSecrets();
  expect((await operator(origin, "organizations/list")).error.code).toBe("UNAUTHENTICATED");
  expect(await rotate()).toEqual({ encryptedAnew: 5, alreadyCurrent: 0, unreadable: 0 });

  await restartWith({ BONDPAD_SECRET: NEW_SECRET });
  await useSecrets();
  const restored = await restore(origin, file, NEW_SECRET);
  expect(restored).toMatchObject({
    unreadableSecrets: 5,
    stderr: expect.stringContaining("BONDPAD_PREVIOUS_SECRET"),
  });
  expect(await slotOf(restored.owner, "openai")).toMatchObject({ generation: 2, reconnectRequired: true });
  await restartWith({ BONDPAD_SECRET: NEW_SECRET, BONDPAD_PREVIOUS_SECRET: SECRET });
  expect(await rotate()).toMatchObject({ encryptedAnew: 5, unreadable: 0 });
});

test("serve replaces its own secret, and keeps its tokens", async () => {
  const home = new Home();
  onTestFinished(() => home.remove());
  const stored = () => JSON.parse(readFileSync(join(home.path, "data/bondpad/serve.json"), "utf8"));
  const first = await home.serve(["--no-runner"]);
  await first.admin("hooks/create", {
    projectId: first.projectId,
    name: "CI",
    signature: "github",
    fetch: false,
    commitStatus: false,
  });
  const { secret } = stored();
  await first.stop();

  const second = await home.serve(["--no-runner", "--rotate-secret"]);
  expect(second.token).toBe(first.token);
  expect(second.log()).toMatch(/encrypted 1 stored secret anew.*Back up again/);
  expect(JSON.stringify(stored())).not.toContain(secret);
  expect((await home.run(["admin", "secrets", "rotate", "--json"])).json).toMatchObject({
    alreadyCurrent: 1,
  });
});
