// What an audit record says beyond who did what: names, roles and limits, and never a path, content or secret.
import { z } from "zod";

const value = z.union([z.string(), z.number(), z.boolean(), z.null(), z.array(z.string())]);
export type AuditValue = z.output<typeof value>;

export const auditDetail = z.record(z.string(), z.union([value, z.object({ before: value, after: value })]));
export type AuditDetail = z.output<typeof auditDetail>;

/** The fields of `before` to which `after` gives another value. One that `after` leaves out has not changed. */
export function changed(before: Record<string, AuditValue>, after: Record<string, unknown>): AuditDetail {
  const detail: AuditDetail = {};
  for (const [name, old] of Object.entries(before)) {
    const next = value.safeParse(after[name]);
    if (next.success && JSON.stringify(next.data) !== JSON.stringify(old))
      detail[name] = { before: old, after: next.data };
  }
  return detail;
}
