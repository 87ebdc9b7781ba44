import * as z from "zod/mini";
import { JsonObject } from "../base/json.ts";
import { printable, table } from "../base/terminal.ts";
import { History, renderHistory, renderStatus, Status } from "./render-git.ts";
import {
  Hierarchy,
  Matches,
  Outline,
  renderHierarchy,
  renderMatches,
  renderOutline,
} from "./render-sources.ts";

type Output = string | Uint8Array;
type Renderer = (result: JsonObject) => Output;

function renderer<T>(schema: z.ZodMiniType<T>, render: (result: T) => Output): Renderer {
  return (result) => render(schema.parse(result));
}

const ViewedFile = z.object({
  path: z.string(),
  text: z.optional(z.string()),
  note: z.optional(z.string()),
  nextLine: z.nullish(z.number()),
  error: z.optional(z.object({ message: z.string() })),
});

const FileContent = z.object({ content: z.string(), encoding: z.enum(["utf-8", "base64"]) });
const ViewedFiles = z.object({ files: z.array(ViewedFile) });

const CommandResult = z.object({
  output: z.string(),
  exitCode: z.nullable(z.number()),
  changedFiles: z.array(z.string()),
  notices: z.optional(z.array(z.string())),
  unsaved: z.optional(z.array(z.object({ path: z.string(), message: z.string() }))),
});

/** The tools whose result reads better in a form of its own. */
const RENDERERS = new Map<string, Renderer>([
  ["workspace.files.read", renderer(FileContent, ({ content, encoding }) => Buffer.from(content, encoding))],
  ["workspace.files.view", renderer(ViewedFiles, ({ files }) => files.map(viewedFile).join("\n"))],
  ["workspace.files.edit", renderer(z.object({ diff: z.string() }), ({ diff }) => endLine(diff))],
  ["sources.search", renderer(Matches, renderMatches)],
  ["sources.hierarchy", renderer(Hierarchy, renderHierarchy)],
  ["sources.outline", renderer(Outline, renderOutline)],
  ["git.status", renderer(Status, renderStatus)],
  ["git.history", renderer(History, renderHistory)],
  ["git.patch", renderer(z.object({ patch: z.string() }), ({ patch }) => patch)],
  ["terminals.run", renderer(CommandResult, describeRun)],
  ["fetch", renderer(z.object({ text: z.string() }), ({ text }) => endLine(text))],
]);

export function render(tool: string, result: JsonObject): Output {
  return (RENDERERS.get(tool) ?? renderFields)(result);
}

/** Any result: each list of records as a table, then the other fields, one a line. */
export function renderFields(result: JsonObject): string {
  const tables: string[] = [];
  const fields: string[][] = [];
  for (const [name, value] of Object.entries(result)) {
    const records = z.array(JsonObject).safeParse(value).data;
    if (records?.length) tables.push(recordTable(records));
    else if (!/^next(?:Cursor|Offset)$/.test(name)) fields.push([name, cell(value)]);
  }
  return [...tables, table(fields)].filter(Boolean).map(endLine).join("\n");
}

function recordTable(records: JsonObject[]): string {
  const columns = [...new Set(records.flatMap((record) => Object.keys(record)))];
  return table([columns, ...records.map((record) => columns.map((column) => cell(record[column])))]);
}

function cell(value: unknown): string {
  if (value === null || value === undefined) return "-";
  if (Array.isArray(value)) return value.map(cell).join(", ") || "-";
  return printable(typeof value === "string" ? value : JSON.stringify(value));
}

function viewedFile({ path, text, note, nextLine, error }: z.infer<typeof ViewedFile>): string {
  const rest = nextLine ? `(continues at line ${nextLine})\n` : "";
  return `==> ${printable(path)} <==\n${endLine(error?.message ?? text ?? note ?? "")}${rest}`;
}

function describeRun(result: z.infer<typeof CommandResult>): string {
  const { output, exitCode, changedFiles, notices = [], unsaved = [] } = result;
  const notes = [
    ...notices,
    ...changedFiles.map((path) => `saved ${path}`),
    ...unsaved.map(({ path, message }) => `${path}: ${message}`),
    ...(exitCode ? [`exit code ${exitCode}`] : []),
  ];
  return endLine(output) + notes.map((note) => `[${printable(note)}]\n`).join("");
}

const endLine = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);
