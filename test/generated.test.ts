// After a deliberate change, `npm run docs` rewrites these files. Their diff shows a reviewer what callers will see.
import { expect, test } from "vitest";
import { toolReference } from "../scripts/tool-reference.ts";
import { errorStatuses } from "../shared/base/errors.ts";
import { listedTool } from "../shared/edge/mcp/listing.ts";
import { configJsonSchema } from "../shared/tests/targets/config-schema.ts";
import { tools } from "./support/gateway.ts";

const asJson = (value) => `${JSON.stringify(value, null, 2)}\n`;

test("the tool reference matches the definitions", async () => {
  await expect(toolReference(tools)).toMatchFileSnapshot("../docs/users/tools.md");
});

test("the JSON Schema of bondpad.json matches its definition", async () => {
  await expect(asJson(configJsonSchema())).toMatchFileSnapshot("../docs/bondpad.schema.json");
});

test.each(tools.map((tool) => [tool.name, tool]))("%s matches its snapshot", async (name, tool) => {
  const { group, role, effect, home, profiles } = tool;
  await expect(asJson({ group, role, effect, home, profiles, ...listedTool(tool) })).toMatchFileSnapshot(
    `__snapshots__/tools/${name}.json`,
  );
});

test("no tool has gone, and the error codes match their snapshot", async () => {
  const names = tools.map((tool) => tool.name);
  await expect(asJson({ tools: names, errorStatuses })).toMatchFileSnapshot("__snapshots__/catalog.json");
});
