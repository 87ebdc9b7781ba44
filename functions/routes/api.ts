// The routes that describe the HTTP API. Each tool's own route belongs to its group.
import { z } from "zod";
import { CallError } from "../../shared/base/errors.ts";
import { VERSION } from "../../shared/base/version.ts";
import type { Catalog } from "../../shared/call/catalog.ts";
import { offeredTools, refuse } from "../../shared/call/invoke.ts";
import { inProfile, PROFILES } from "../../shared/call/profiles.ts";
import { httpPath } from "../../shared/call/tool.ts";
import { validate } from "../../shared/call/validation.ts";
import {
  callerOf,
  checkedOrigin,
  edgeHandler,
  methodNotAllowed,
  reply,
} from "../../shared/edge/http/edge.ts";
import { openApiDocument } from "../../shared/edge/http/openapi.ts";
import { listedTool } from "../../shared/edge/mcp/listing.ts";
import { configJsonSchema } from "../../shared/tests/targets/config-schema.ts";

const GET_ONLY = ["tools", "openapi.json", "bondpad.schema.json", "workspace.files.raw", "workspace.archive"];

const documentQuery = z.object({ profile: z.enum(PROFILES) });

export function apiRoutes(catalog: Catalog) {
  return edgeHandler()
    .get("/health", (c) => c.json({ status: "ok", version: VERSION }))

    .get("/api/openapi.json", (c) => {
      const { profile } = validate(documentQuery, { profile: c.req.query("profile") || "full" });
      return c.json(
        openApiDocument(
          catalog.tools.filter((tool) => inProfile(tool, profile)),
          checkedOrigin(c),
        ),
      );
    })

    .get("/api/bondpad.schema.json", (c) => c.json(configJsonSchema()))

    .get("/api/tools", async (c) => {
      const offer = await offeredTools(callerOf(c));
      const tools = catalog.named(offer.names).map((tool) => {
        const { title, description, inputSchema, annotations } = listedTool(tool, offer.pinned);
        return {
          name: tool.name,
          title,
          description,
          group: tool.group,
          path: httpPath(tool),
          annotations,
          inputSchema,
        };
      });
      return reply(c, { value: { tools } });
    })

    .all("/api/*", async (c) => {
      const name = c.req.path.slice("/api/".length).replaceAll("/", ".");
      if (GET_ONLY.includes(name)) methodNotAllowed("GET");
      const tool = catalog.findTool(name);
      const error = tool
        ? new CallError("UNKNOWN_TOOL", `That tool's route is ${httpPath(tool)}.`)
        : catalog.unknownTool(name);
      return reply(c, await refuse(callerOf(c), "", error.failure));
    });
}
