import { isObject } from "../../shared/base/json.ts";
import { CliError, isRefusal } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { type OutputOptions, printJson, say } from "../base/terminal.ts";
import type { InputSchema } from "./arguments.ts";

type FetchPage = (position: JsonObject) => Promise<JsonObject>;

/** Pages belong together only while these fields stay the same. */
const SNAPSHOT_FIELDS = ["projectId", "generation", "commit", "version", "manifestVersion", "snapshotSha256"];
/** Every page repeats these lists whole, but gives its own share of these counts. */
const REPEATED_LISTS = ["candidates", "duplicates", "warnings", "parents"];
const COUNTS = ["scannedFiles", "skippedFiles"];
/** The two texts of a compared file. */
const SIDES = ["before", "after"];
const MAX_ATTEMPTS = 5;

/** The argument that asks for the page after this one, or undefined on the last. */
function nextPosition(page: JsonObject, schema: InputSchema): JsonObject | undefined {
  if (typeof page.nextCursor === "string")
    return { ["after" in schema.properties ? "after" : "cursor"]: page.nextCursor };
  if (typeof page.nextOffset === "number") return { offset: page.nextOffset };
  if (isObject(page.metadata) && typeof page.metadata.nextId === "string")
    return { id: page.metadata.nextId };
  return undefined;
}

/** Fetches one page, or with `--all` every page, and prints the result. */
export async function printPages(
  fetchPage: FetchPage,
  schema: InputSchema,
  { all, json }: OutputOptions & { all?: boolean },
  render: (result: JsonObject) => string | Uint8Array,
): Promise<void> {
  const result = await (all ? fetchAllPages(fetchPage, schema) : fetchPage({}));
  if (json) return printJson(result);
  process.stdout.write(render(result));
  const [next] = Object.entries(nextPosition(result, schema) ?? {});
  if (next) say(`\nThere is more. Add --all for the whole, or ${next.join("=")} for the next page.`);
}

/** Every page as one result, all of one snapshot. */
async function fetchAllPages(fetchPage: FetchPage, schema: InputSchema): Promise<JsonObject> {
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    if (attempt > 1) say("The project changed during the read. Starting again…");
    const start = attempt > 1 && "offset" in schema.properties ? { offset: 0 } : {};
    const pages = await fetchSnapshot(fetchPage, start, schema);
    if (pages) return joinPages(pages);
  }
  throw new CliError(
    `The project changed during each of ${MAX_ATTEMPTS} reads. Try again when it is quieter.`,
  );
}

/** Undefined if the project changed on the way. */
async function fetchSnapshot(
  fetchPage: FetchPage,
  start: JsonObject,
  schema: InputSchema,
): Promise<JsonObject[] | undefined> {
  const first = await fetchPage(start);
  const pages = [first];
  let position = nextPosition(first, schema);
  while (position) {
    const page = await fetchPage(position).catch((error: unknown) => {
      // An offset or a search's cursor that the server gave goes bad only when the files change under it.
      if (isRefusal(error, "INVALID_ARGUMENT") || isRefusal(error, "MANIFEST_CONFLICT")) return undefined;
      throw error;
    });
    if (!page || snapshotOf(page) !== snapshotOf(first)) return undefined;
    pages.push(page);
    position = nextPosition(page, schema);
  }
  return pages;
}

function snapshotOf(page: JsonObject): string {
  const sides = SIDES.map((field) => page[field]).map((side) => isObject(side) && side.sha256);
  return JSON.stringify([...SNAPSHOT_FIELDS.map((field) => page[field]), ...sides]);
}

function joinPages(pages: JsonObject[]): JsonObject {
  const joined = { ...pages.at(-1) };
  for (const [field, last] of Object.entries(joined)) {
    const parts = pages.map((page) => page[field] ?? []);
    if (REPEATED_LISTS.includes(field)) continue;
    if (COUNTS.includes(field)) joined[field] = parts.reduce((sum: number, part) => sum + Number(part), 0);
    else if (Array.isArray(last)) joined[field] = parts.flat();
    else if (SIDES.includes(field) && isObject(last))
      joined[field] = {
        ...last,
        content: parts.map((side) => (isObject(side) ? side.content : "")).join(""),
      };
    else if (field === "offset") joined[field] = parts[0];
    else if (["content", "text", "patch"].includes(field))
      joined[field] = joinContent(parts.map(String), joined.encoding);
  }
  return joined;
}

function joinContent(chunks: string[], encoding: unknown): string {
  if (encoding !== "base64") return chunks.join("");
  // Each chunk is padded on its own, so the text cannot simply be joined.
  return Buffer.concat(chunks.map((chunk) => Buffer.from(chunk, "base64"))).toString("base64");
}
