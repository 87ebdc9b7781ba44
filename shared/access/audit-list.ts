// The audit log as administrators read it, through the tool or the admin action.
import { z } from "zod";
import { projectNotFound } from "../base/errors.ts";
import { listPage, nextCursor, projectName, time, uuid } from "../base/fields.ts";
import { isProjectId } from "../base/slug.ts";
import { isoTime } from "../base/text.ts";
import type { ArgumentsOf } from "../call/action.ts";
import { auditDetail } from "../call/audit-detail.ts";
import { deliverAudit } from "../call/audit-outbox.ts";
import { workspaceOf } from "../call/env.ts";
import { ask } from "../call/procedure.ts";
import type { InOrganization } from "./feature.ts";

const namePart = z.string().max(100).optional();

export const auditFilters = {
  projectId: projectName.optional(),
  userId: uuid.optional(),
  tool: namePart,
  user: namePart,
  project: namePart,
  via: namePart,
  since: time.optional(),
  until: time.optional(),
};

const input = { ...auditFilters, ...listPage };

export const listedRecord = z.object({
  time: z.string(),
  userId: z.string(),
  email: z.string().nullable(),
  connectionId: z.string(),
  via: z.string().nullable(),
  tool: z.string(),
  projectId: z.string().nullable(),
  projectName: z.string().nullable(),
  subjectId: z.string().nullable(),
  subjectEmail: z.string().nullable(),
  detail: auditDetail.nullable(),
  outcome: z.string(),
  count: z.int(),
  requestId: z.string(),
});
export type ListedRecord = z.output<typeof listedRecord>;

export const auditListing = {
  role: "admin",
  effect: "read",
  home: "organization",
  input,
  output: { records: z.array(listedRecord), nextCursor },

  /** Fetches what workspaces have yet to send, so that a call just made is in the list. */
  async prepare(_: unknown, { organization, env, principal }: InOrganization) {
    const senders = organization.audit.recentSenders();
    await Promise.all(
      senders.map((projectId) =>
        ask(workspaceOf(env, principal.organizationId, projectId), deliverAudit, undefined),
      ),
    );
  },

  run({ limit, tool, ...filter }: ArgumentsOf<typeof input>, { organization, cursor }: InOrganization) {
    // A deleted project's records are found by its ID. Its slug is forgotten, and an empty list would hide that.
    if (filter.projectId && !isProjectId(filter.projectId)) throw projectNotFound();
    // A whole name finds only its own action, and not those whose names begin with it.
    const { catalog } = organization;
    const action = tool === undefined ? undefined : (catalog.findTool(tool) ?? catalog.action(tool))?.name;
    const rows = organization.audit.list(
      { ...filter, action, actionPart: action ? undefined : tool },
      cursor.position(z.tuple([z.number(), z.number()])),
      limit + 1,
    );
    const { entries, nextCursor: next } = cursor.page(rows, limit, (row) => [row.time, row.id]);
    return {
      records: entries.map(({ id: _, ...row }) => ({
        ...row,
        time: isoTime(row.time),
        detail: row.detail === null ? null : auditDetail.parse(JSON.parse(row.detail)),
      })),
      nextCursor: next,
    };
  },
} as const;
