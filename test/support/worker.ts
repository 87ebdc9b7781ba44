// The real Worker, with what tests need beside it: tools that wait, and a door to each object's database.
import { mount } from "hono/mount";
import { z } from "zod";
import { allForms } from "../../functions/console/ui/define-form.tsx";
import { createGateway } from "../../functions/gateway.ts";
import { groups } from "../../functions/tools/index.ts";
import { defineTool } from "../../shared/edge/actions/tool.ts";
import { edgeHandler } from "../../shared/edge/http/edge.ts";
import { defineGroup } from "../../shared/edge/http/group.ts";
import { OrganizationObject } from "../../shared/objects/organization/object.ts";
import { WorkspaceObject } from "../../shared/objects/workspace/object.ts";
import { VERSION_KEY } from "../../shared/storage/database.ts";

/** Waits for as long as its row is in the table `held`. */
async function hold(_, { workspace: { database } }) {
  database.run("CREATE TABLE IF NOT EXISTS held (id); INSERT INTO held VALUES (1)");
  while (database.find("SELECT 1 FROM held")) await scheduler.wait(10);
}

const slow = { title: "Wait", description: "Waits.", home: "workspace", input: {}, prepare: hold };

const slowGroup = defineGroup("slow", [
  defineTool({
    ...slow,
    name: "slow.read",
    scope: "read",
    role: "viewer",
    effect: "read",
    output: { content: z.string() },
    run: () => ({ content: "the secret design" }),
  }),
  defineTool({
    ...slow,
    name: "slow.write",
    scope: "write",
    role: "editor",
    effect: "destructive",
    output: { settingsVersion: z.string() },
    run: (_, { workspace: { settings } }) =>
      settings.update({ written: true }, settings.get().settingsVersion),
  }),
]);

const released = createGateway(groups);
const withSlowTools = createGateway([...groups, slowGroup]);
let misdeclared;

/** Every tool claims that it needs no review, so that only the Workspace's lock stands in its way. */
const misdeclare = ({ tools }) =>
  defineGroup(
    tools[0].group,
    tools.map((tool) => ({ ...tool, needsNoReview: true })),
  );

function gatewayFor(env) {
  if (env.TEST_MISDECLARED) return (misdeclared ??= createGateway([...groups, slowGroup].map(misdeclare)));
  return env.TEST_SLOW_TOOLS ? withSlowTools : released;
}

const testRoutes = edgeHandler().post("/test/sql", async (c) => {
  const { object, name, query } = await c.req.json();
  return c.json(await c.env[object].getByName(name).sql(query));
});
testRoutes.get("/test/forms", (c) =>
  c.json({
    forms: allForms.map(({ name, action }) => ({
      name,
      effect: action.effect,
      takes: Object.keys(action.arguments.schema.shape),
    })),
    routes: released.app.routes.filter(({ method }) => method === "POST").map(({ path }) => path),
  }),
);
for (const group of groups) testRoutes.all(`/test/alone/${group.tools[0].group}/*`, mount(group.fetch));

export default {
  fetch: (request, env, context) =>
    (new URL(request.url).pathname.startsWith("/test/") ? testRoutes : gatewayFor(env).app).fetch(
      request,
      env,
      context,
    ),
};

const opened = (Base) =>
  class extends Base {
    catalog = gatewayFor(this.env).catalog;

    async sql(query) {
      const { kv } = this.ctx.storage;
      if (query.startsWith("VERSION"))
        return [kv.put(VERSION_KEY, kv.get(VERSION_KEY) + Number(query.slice(8)))];
      if (query === "ALARM") return this.alarm().then(() => []);
      // Unlike ALARM, this leaves it to the runtime, which never runs two at once.
      if (query === "RING") return this.ctx.storage.setAlarm(Date.now()).then(() => []);
      // As Cloudflare does after six failed retries.
      if (query === "DROP ALARM") return this.ctx.storage.deleteAlarm().then(() => []);
      if (query === "EVICT") return this.ctx.abort("evicted");
      return this.modules?.database.all(query) ?? this.ctx.storage.sql.exec(query).toArray();
    }
  };

export const Organization = opened(OrganizationObject);
export const Workspace = opened(WorkspaceObject);
export { Directory } from "../../shared/objects/directory.ts";
