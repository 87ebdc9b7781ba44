// The tools that an upgrade added are off in two places: in the policy, and for the token that `serve` made.
import * as z from "zod/mini";
import { isRefusal } from "../base/errors.ts";
import { count } from "../base/terminal.ts";
import type { HttpClient } from "../client/http.ts";

const Policy = z.object({ allowedTools: z.array(z.string()), newTools: z.array(z.string()) });
const Grant = z.object({ added: z.array(z.string()) });

const named = (tools: string[]) => `${count(tools.length, "new tool")}: ${tools.join(", ")}`;

/** Turns them on if they are approved, and gives what the user should know. The token itself stays the same. */
export async function settleNewTools(
  admin: HttpClient,
  tokenId: string | undefined,
  approved: boolean,
): Promise<string | undefined> {
  const { allowedTools, newTools } = await admin.post("/admin/policy/get", {}, Policy);
  const request = { tokenId, tools: [...allowedTools, ...newTools], dryRun: !approved };
  const grant = await admin.post("/admin/tokens/grant", request, Grant).catch((error: unknown) => {
    // The admin token may have been recovered for another owner than the token's.
    if (!isRefusal(error, "NOT_FOUND", "ROLE_REQUIRED")) throw error;
  });
  const off = [...new Set([...newTools, ...(grant?.added ?? [])])];
  if (off.length === 0) return undefined;
  if (approved) {
    await admin.post("/admin/policy/update", { allow: newTools }, Policy);
    const token = grant
      ? "is unchanged and has them"
      : "is another account's, and lacks them: revoke it, and start again";
    return `Allowed ${named(off)}. This server's token ${token}. Other tokens and apps must connect again.`;
  }
  return newTools.length > 0
    ? `Awaiting approval, ${named(off)}. Start with --approve-new-tools to allow them, or press "Turn them on" in the console.`
    : `This server's token lacks ${named(off)}. Start with --approve-new-tools to add them.`;
}
