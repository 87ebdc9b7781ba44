// The lists of accounts and of one account's devices. A tool and an admin action serve each.
import { z } from "zod";
import { listPage, nextCursor } from "../base/fields.ts";
import { account } from "./accounts.ts";
import { device } from "./connections.ts";
import type { InOrganization } from "./feature.ts";

export const accountListing = {
  role: "admin",
  effect: "read",
  home: "organization",
  input: listPage,
  output: { accounts: z.array(account), nextCursor },
  run({ limit }: { limit: number }, { organization, cursor }: InOrganization) {
    const found = organization.accounts.list(cursor.position(z.string()) ?? "", limit + 1);
    const { entries, nextCursor: next } = cursor.page(found, limit, ({ email }) => email);
    return { accounts: entries, nextCursor: next };
  },
} as const;

export const deviceFields = { devices: z.array(device), nextCursor };

export function devicePage(
  userId: string,
  limit: number,
  { organization, connection, cursor }: InOrganization,
) {
  const found = organization.connections.devices(
    userId,
    connection.id,
    cursor.position(z.tuple([z.string(), z.string()])),
  );
  const { entries, nextCursor: next } = cursor.page(found, limit, ({ createdAt, id }) => [createdAt, id]);
  return { devices: entries, nextCursor: next };
}
