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

function renderer<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
  render: (result: z.infer<z.ZodMiniObject<Shape>>) => Output,
): Renderer {
  return (result) => render(z.object(shape).parse(result));
}

const ViewedFile = z.object({
  path: z.string(),
  text: z.optional(z.string()),
  note: z.optional(z.string()),
  nextLine: z.nullish(z.number()),
  error: z.optional(z.object({ message: z.string() })),
});

const RAN = {
  output: z.string(),
  exitCode: z.nullable(z.number()),
  changedFiles: z.array(z.string()),
  notices: z.optional(z.array(z.string())),
  unsaved: z.optional(z.array(z.object({ path: z.string(), message: z.string() }))),
};

/** The tools whose result reads better in a form of its own. */
const RENDERERS = new Map<string, Renderer>([
  [
    "workspace.files.read",
    renderer({ content: z.string(), encoding: z.enum(["utf-8", "base64"]) }, ({ content, encoding }) =>
      Buffer.from(content, encoding),
    ),
  ],
  [
    "workspace.files.view",
    renderer({ files: z.array(ViewedFile) }, ({ files }) => files.map(viewedFile).join("\n")),
  ],
  ["workspace.files.edit", renderer({ diff: z.string() }, ({ diff }) => endLine(diff))],
  ["sources.search", (result) => renderMatches(Matches.parse(result))],
  ["sources.hierarchy", (result) => renderHierarchy(Hierarchy.parse(result))],
  ["sources.outline", (result) => renderOutline(Outline.parse(result))],
  ["git.status", (result) => renderStatus(Status.parse(result))],
  ["git.history", (result) => renderHistory(History.parse(result))],
  ["git.patch", renderer({ patch: z.string() }, ({ patch }) => patch)],
  ["terminals.run", renderer(RAN, describeRun)],
  ["fetch", renderer({ text: z.string() }, ({ text }) => endLine(text))],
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

function describeRun({
  output,
  exitCode,
  changedFiles,
  notices = [],
  unsaved = [],
}: z.infer<z.ZodMiniObject<typeof RAN>>): string {
  const notes = [
    ...notices,
    ...changedFiles.map((path) => `saved ${path}`),
    ...unsaved.map(({ path, message }) => `${path}: ${message}`),
    ...(exitCode ? [`exit code ${exitCode}`] : []),
  ];
  return endLine(output) + notes.map((note) => `[${printable(note)}]\n`).join("");
}

const endLine = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);
