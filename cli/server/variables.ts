import { randomBytes } from "node:crypto";
import { acceptedHostnames, type Address } from "../base/address.ts";
import { CliError } from "../base/errors.ts";
import { readDataFile, updateDataFile } from "../client/data-file.ts";

const MIN_SECRET_LENGTH = 32;

/** These tell the other commands where to go, and are none of the Worker's business. */
const CLIENT_VARIABLES = ["BONDPAD_URL", "BONDPAD_TOKEN", "BONDPAD_ADMIN_TOKEN", "BONDPAD_RUNNER_TOKEN"];

/** The environment's secret, which is never written down, else the data folder's own. */
export function ensureSecret(dataFolder: string): string {
  const given = process.env.BONDPAD_SECRET;
  if (given && given.length < MIN_SECRET_LENGTH) {
    throw new CliError(
      `BONDPAD_SECRET is shorter than ${MIN_SECRET_LENGTH} characters. Lengthen it, or unset it to have one made.`,
    );
  }
  const known = given || readDataFile(dataFolder).secret;
  if (known) return known;
  const secret = randomBytes(32).toString("base64url");
  updateDataFile(dataFolder, { secret });
  return secret;
}

export function workerVariables(
  secret: string,
  dataFolder: string,
  address: Address,
): Record<string, string> {
  // A person at a terminal would lose the welcome among the calls.
  const variables: Record<string, string> = process.stderr.isTTY ? { BONDPAD_LOG: "faults" } : {};
  for (const [name, value = ""] of Object.entries(process.env)) {
    if (name.startsWith("BONDPAD_") && !CLIENT_VARIABLES.includes(name)) variables[name] = value;
  }
  variables.BONDPAD_SECRET = secret;
  const { previousSecret } = readDataFile(dataFolder);
  if (previousSecret) variables.BONDPAD_PREVIOUS_SECRET = previousSecret;
  if (address.publicUrl) variables.BONDPAD_PUBLIC_URL = address.publicUrl;
  const hostnames = acceptedHostnames(address, variables.BONDPAD_HOSTNAMES?.match(/[^,\s]+/g) ?? []);
  if (hostnames) variables.BONDPAD_HOSTNAMES = hostnames.join(",");
  return variables;
}
