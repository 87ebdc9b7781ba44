import { errorStatuses } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { VERSION } from "../../base/version.ts";
import { httpPath, mcpName, type Tool } from "../../call/tool.ts";
import { listedTool } from "../mcp/listing.ts";

const json = (schema: unknown) => ({ "application/json": { schema } });
const FAILURE = { $ref: "#/components/responses/Failure" };

const errorSchema = {
  type: "object",
  required: ["error"],
  properties: {
    error: {
      type: "object",
      required: ["code", "message", "applied"],
      properties: {
        code: { type: "string", examples: Object.keys(errorStatuses) },
        message: { type: "string" },
        applied: { type: "string", enum: ["no", "maybe"] },
        details: { type: "object", additionalProperties: true },
      },
    },
  },
};

/** OpenAPI 3.1 for some tools, from their definitions. */
export function openApiDocument(tools: Tool[], origin: string): JsonObject {
  return {
    openapi: "3.1.0",
    info: {
      title: "Bondpad",
      version: VERSION,
      description: "Tools for a team's chip-design (RTL) projects.",
    },
    servers: [{ url: origin }],
    security: [{ bearer: [] }],
    paths: {
      ...Object.fromEntries(tools.map((tool) => [httpPath(tool), pathItem(tool)])),
      "/api/workspace/files/raw": download(
        "download_file",
        "Download one file",
        "application/octet-stream",
        "path",
      ),
      "/api/jobs/artifact/raw": download(
        "download_artifact",
        "Download a job's artifact, or its whole waveform",
        "application/octet-stream",
        "jobId",
        "name",
      ),
      "/api/workspace/archive": download("download_archive", "Download all files", "application/x-tar"),
    },
    components: {
      securitySchemes: { bearer: { type: "http", scheme: "bearer" } },
      schemas: { Error: errorSchema },
      responses: {
        Failure: { description: "The call failed.", content: json({ $ref: "#/components/schemas/Error" }) },
      },
    },
  };
}

function pathItem(tool: Tool) {
  const { inputSchema, outputSchema } = listedTool(tool);
  const operation = {
    summary: tool.title,
    description: tool.description,
    tags: [tool.group],
    responses: { 200: { description: "The result.", content: json(outputSchema) }, default: FAILURE },
  };
  const idempotencyKey = {
    name: "Idempotency-Key",
    in: "header",
    schema: { type: "string", maxLength: 255 },
  };
  const post = {
    operationId: mcpName(tool),
    ...operation,
    ...("operationId" in tool.arguments.schema.shape && { parameters: [idempotencyKey] }),
    requestBody: { required: "required" in inputSchema, content: json(inputSchema) },
  };
  if (tool.effect !== "read") return { post };
  return {
    post,
    get: { operationId: `${mcpName(tool)}_by_query`, ...operation, parameters: queryParameters(inputSchema) },
  };
}

function queryParameters({ properties, required }: JsonObject) {
  return Object.entries(isObject(properties) ? properties : {}).map(([name, schema]) => ({
    name,
    in: "query",
    required: Array.isArray(required) && required.includes(name),
    ...(isObject(schema) && (schema.type === "array" || schema.type === "object")
      ? { content: json(schema) }
      : { schema }),
  }));
}

function download(operationId: string, summary: string, type: string, ...extra: string[]) {
  const parameters = ["projectId", ...extra].map((name) => ({
    name,
    in: "query",
    required: true,
    schema: { type: "string" },
  }));
  const responses = { 200: { description: "The bytes.", content: { [type]: {} } }, default: FAILURE };
  return { get: { operationId, summary, tags: ["browse"], parameters, responses } };
}
