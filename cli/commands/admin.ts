import * as z from "zod/mini";
import { CliError } from "../base/errors.ts";
import { JsonObject } from "../base/json.ts";
import { type OutputOptions, print, printJson } from "../base/terminal.ts";
import { InputSchema, parsePairs, synopsis } from "../call/arguments.ts";
import { printPages } from "../call/pages.ts";
import { withProjectId } from "../call/project-arguments.ts";
import { renderFields } from "../call/render.ts";
import { authorize, findServer } from "../client/find-server.ts";
import { HttpClient } from "../client/http.ts";

const AdminAction = z.object({
  name: z.string(),
  description: z.string(),
  credential: z.enum(["admin", "operator"]),
  inputSchema: InputSchema,
});

type AdminAction = z.infer<typeof AdminAction>;

const AdminActionList = z.object({ operations: z.array(AdminAction) });

/** The server describes its admin actions, so a new one needs no change here. */
export async function admin(words: string[], options: OutputOptions & { all?: boolean }): Promise<void> {
  const server = findServer();
  const { operations } = await new HttpClient({ url: server.url }).get("/admin/operations", AdminActionList);
  const firstPair = words.findIndex((word) => word.includes("="));
  const nameLength = firstPair < 0 ? words.length : firstPair;
  const name = words.slice(0, nameLength).join("/");
  const pairs = words.slice(nameLength);

  const action = operations.find((candidate) => candidate.name === name);
  if (!action) {
    const group = operations.filter((candidate) => name === "" || candidate.name.startsWith(`${name}/`));
    if (group.length > 0 && pairs.length === 0) return listActions(group, options, name === "");
    throw new CliError(`There is no operation "${asTyped(name)}". \`bondpad admin\` lists them.`);
  }

  const { inputSchema, credential } = action;
  const client = new HttpClient(authorize(server, credential === "operator" ? "secret" : "adminToken"));
  // An admin token opens no tool, so a slug that the gateway does not take is looked up with the ordinary one.
  const toolClient = () => new HttpClient(authorize(server, "token"));
  const args = await withProjectId(toolClient, parsePairs(pairs, inputSchema), inputSchema);
  const fetchPage = (position: JsonObject) =>
    client.post(`/admin/${name}`, { ...args, ...position }, JsonObject);
  await printPages(fetchPage, inputSchema, options, (result) => renderFields(result) || "Done.\n");
}

function listActions(operations: AdminAction[], { json }: OutputOptions, isAll: boolean): void {
  if (json) return printJson({ operations });
  for (const { name, description, inputSchema } of operations) {
    print(`${asTyped(name)} ${synopsis(inputSchema)}`.trimEnd());
    print(`    ${description}`);
  }
  if (isAll)
    print("backup FILE, restore FILE\n    Carry an organization whole. Add --help for their options.");
}

const asTyped = (name: string): string => name.replaceAll("/", " ");
