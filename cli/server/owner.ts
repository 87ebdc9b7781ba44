// The organization that `serve` runs for, and the two tokens that it keeps for its owner.
import * as z from "zod/mini";
import { SERVE_TOKEN_NAME } from "../../shared/call/tokens.ts";
import { isRefusal } from "../base/errors.ts";
import { say } from "../base/terminal.ts";
import { readDataFile, updateDataFile } from "../client/data-file.ts";
import { HttpClient } from "../client/http.ts";
import { settleNewTools } from "./new-tools.ts";

const FIRST_ORGANIZATION = { name: "Local", ownerName: "Owner", ownerEmail: "owner@bondpad.localhost" };
const BAD_TOKEN = ["UNAUTHENTICATED", "cloud_reauthorization_required"];

const OwnerAccess = z.object({ organizationId: z.string(), adminToken: z.string() });
const NewToken = z.object({ tokenId: z.string(), token: z.string() });
const SignInLink = z.object({ signInUrl: z.string() });
const Identity = z.object({ reauthorizationRequired: z.boolean() });

export interface Deployment {
  url: string;
  secret: string;
  dataFolder: string;
}

export interface OwnerCredentials {
  /** New at every start, since it works once. */
  signInUrl: string;
  token: string;
  adminToken: string;
  /** What there is to say about the tools that an upgrade added. */
  newTools: string | undefined;
}

/** Makes whatever is missing, and replaces whatever no longer works. */
export async function ensureOwner(
  deployment: Deployment,
  approveNewTools = false,
): Promise<OwnerCredentials> {
  const adminToken = await ensureAdminToken(deployment);
  const admin = new HttpClient({ url: deployment.url, token: adminToken });

  const token = await ensureToken(deployment, admin);
  const newTools = await settleNewTools(admin, readDataFile(deployment.dataFolder).tokenId, approveNewTools);
  // The session of an admin token's link could not switch required review off.
  const operator = new HttpClient({ url: deployment.url, token: deployment.secret });
  const { organizationId } = readDataFile(deployment.dataFolder);
  const { signInUrl } = await operator.post(
    "/admin/organizations/sign-in-link",
    { organizationId },
    SignInLink,
  );
  return { adminToken, signInUrl, token, newTools };
}

/** From now on `serve` runs for another organization of its data folder. */
export async function adoptOrganization(
  { url, secret, dataFolder }: Deployment,
  organizationId: string,
): Promise<void> {
  if (readDataFile(dataFolder).organizationId === organizationId.toLowerCase()) return;
  const operator = new HttpClient({ url, token: secret });
  const access = await operator.post("/admin/organizations/recover", { organizationId }, OwnerAccess);
  updateDataFile(dataFolder, { ...access, token: undefined, tokenId: undefined, runnerToken: undefined });
}

async function ensureAdminToken({ url, secret, dataFolder }: Deployment): Promise<string> {
  const { organizationId, adminToken } = readDataFile(dataFolder);
  if (adminToken && (await adminTokenWorks(url, adminToken))) return adminToken;

  const operator = new HttpClient({ url, token: secret });
  const access = organizationId
    ? await operator.post("/admin/organizations/recover", { organizationId }, OwnerAccess)
    : await operator.post("/admin/organizations/create", FIRST_ORGANIZATION, OwnerAccess);
  updateDataFile(dataFolder, access);
  if (adminToken) say("The stored admin token no longer worked, and has been replaced.");
  return access.adminToken;
}

async function ensureToken({ url, dataFolder }: Deployment, admin: HttpClient): Promise<string> {
  const { token } = readDataFile(dataFolder);
  if (token !== undefined && (await tokenWorks(url, token))) return token;

  const created = await admin.post(
    "/admin/tokens/create",
    { name: SERVE_TOKEN_NAME, profile: "full" },
    NewToken,
  );
  updateDataFile(dataFolder, created);
  if (token) say("The stored token no longer worked, and has been replaced. Give your clients the new one.");
  return created.token;
}

async function adminTokenWorks(url: string, token: string): Promise<boolean> {
  try {
    await new HttpClient({ url, token }).post("/admin/policy/get", {}, z.unknown());
    return true;
  } catch (error) {
    if (isRefusal(error, ...BAD_TOKEN, "ROLE_REQUIRED")) return false;
    throw error;
  }
}

async function tokenWorks(url: string, token: string): Promise<boolean> {
  try {
    const identity = await new HttpClient({ url, token }).call("identity.get", {}, Identity);
    return !identity.reauthorizationRequired;
  } catch (error) {
    if (isRefusal(error, ...BAD_TOKEN)) return false;
    // The token was accepted, and only this tool is switched off.
    if (isRefusal(error, "TOOL_NOT_AVAILABLE")) return true;
    throw error;
  }
}
