import { CliError } from "../base/errors.ts";
import { JsonObject } from "../base/json.ts";
import { type OutputOptions, print, printJson, table } from "../base/terminal.ts";
import { InputSchema, parsePairs, readStdinArguments, readStdinValue } from "../call/arguments.ts";
import { printPages } from "../call/pages.ts";
import { withProjectId, withVersions } from "../call/project-arguments.ts";
import { render } from "../call/render.ts";
import { authorize, findServer, type Server } from "../client/find-server.ts";
import { dottedName, McpClient } from "../client/mcp.ts";
import { withKnownSlugs } from "../client/projects.ts";

export interface CallOptions extends OutputOptions {
  project?: string;
  all?: boolean;
  stdin?: string;
  stdinJson?: boolean;
}

export async function call(tool: string | undefined, pairs: string[], options: CallOptions): Promise<void> {
  if (options.stdin && options.stdinJson) throw new CliError("Give --stdin or --stdin-json, not both.");
  const server = findServer();
  const client = new McpClient(authorize(server, "token"));
  try {
    await client.connect();
    if (tool === undefined) await listTools(client, options);
    else await callTool(client, server, dottedName(tool), pairs, options);
  } finally {
    await client.close();
  }
}

async function listTools(client: McpClient, { json }: OutputOptions): Promise<void> {
  const tools = await client.tools();
  if (json) printJson({ tools });
  else print(table(tools.map(({ name, title = "" }) => [name, title])));
}

async function callTool(
  client: McpClient,
  server: Server,
  tool: string,
  pairs: string[],
  options: CallOptions,
): Promise<void> {
  // A tool that is not listed is called all the same: the server's refusal says why it is missing.
  const listed = (await client.tools()).find(({ name }) => name === tool);
  const schema = InputSchema.parse(listed?.inputSchema ?? {});
  const given = await givenArguments(pairs, schema, options);
  const named = await withProjectId(() => client, given, schema, server.local?.projectId);
  const args = await withVersions(client, named, schema);

  // A resume is of one particular stop, which only its caller can name.
  if (schema.required.includes("operationId") && tool !== "runtime.resume")
    args.operationId ??= crypto.randomUUID();

  const fetchPage = (position: JsonObject) => client.call(tool, { ...args, ...position }, JsonObject);
  await printPages(fetchPage, schema, options, (result) => render(tool, result)).catch(
    async (error: unknown) => {
      throw await withKnownSlugs(error, client, args.projectId);
    },
  );
}

async function givenArguments(
  pairs: string[],
  schema: InputSchema,
  options: CallOptions,
): Promise<JsonObject> {
  const args = {
    ...(options.stdinJson && (await readStdinArguments())),
    ...(options.project && "projectId" in schema.properties && { projectId: options.project }),
    ...parsePairs(pairs, schema),
  };
  return options.stdin ? { ...args, ...(await readStdinValue(options.stdin, args, schema)) } : args;
}
