// The audit log as a file. It is read a page at a time, so its size does not matter and access is checked throughout.
import { z } from "zod";
import {
  auditFilters,
  auditListing,
  type ListedRecord,
  listedRecord,
} from "../../shared/access/audit-list.ts";
import { addToAudit } from "../../shared/access/feature.ts";
import { cursor } from "../../shared/base/fields.ts";
import type { JsonObject } from "../../shared/base/json.ts";
import type { Caller } from "../../shared/call/invoke.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import { callAction } from "../internal/calls.ts";

const PAGE = 2000;
const format = z.enum(["csv", "jsonl"]).default("csv");

export const exportPage = defineAdminAction({
  path: "audit/export",
  description: "Read one page of an export of the audit log.",
  ...auditListing,
  input: { ...auditFilters, format, cursor: cursor.optional() },
  output: { ...auditListing.output, format },
  run({ format: chosen, ...filter }, context) {
    const { organization, connection, principal, call } = context;
    const page = auditListing.run({ ...filter, limit: PAGE }, context);
    // The call path records an admin token's reads, but not a session's.
    if (connection.kind === "session" && !filter.cursor)
      addToAudit(organization, call.action, principal, call.requestId, {}, { format: chosen });
    return { ...page, format: chosen };
  },
});

const COLUMNS = listedRecord.keyof().options;

/** A spreadsheet runs a cell that starts like a formula, even in quotes. A leading apostrophe makes it text. */
function csvCell(value: ListedRecord[keyof ListedRecord]): string {
  if (value === null) return "";
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  return `"${text.replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\r\n])/, "'").replaceAll('"', '""')}"`;
}

const FORMATS = {
  csv: {
    type: "text/csv; charset=utf-8",
    // Without a byte-order mark, Excel does not read it as UTF-8.
    head: `\uFEFF${COLUMNS.join(",")}\r\n`,
    line: (record: ListedRecord) => `${COLUMNS.map((column) => csvCell(record[column])).join(",")}\r\n`,
  },
  jsonl: {
    type: "application/x-ndjson",
    head: "",
    line: (record: ListedRecord) => `${JSON.stringify(record)}\n`,
  },
};

/** A refusal of the first page is thrown. A later one breaks the download off, so that it cannot pass for whole. */
export async function exportAudit(caller: Caller, args: JsonObject): Promise<Response> {
  let page = await callAction(caller, exportPage, args);
  const { type, head, line } = FORMATS[page.format];
  const encoder = new TextEncoder();
  const body = new ReadableStream<Uint8Array>({
    start: (controller) => controller.enqueue(encoder.encode(head + page.records.map(line).join(""))),
    async pull(controller) {
      if (page.nextCursor === null) return controller.close();
      page = await callAction(caller, exportPage, { ...args, cursor: page.nextCursor });
      return controller.enqueue(encoder.encode(page.records.map(line).join("")));
    },
  });
  const headers = {
    "content-type": type,
    "content-disposition": `attachment; filename="bondpad-audit.${page.format}"`,
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
  };
  return new Response(body, { headers });
}
