// `serve --rotate-secret`. The old secret stays in the data folder until nothing needs it, so a crash loses nothing.
import * as z from "zod/mini";
import { CliError } from "../base/errors.ts";
import { count, say } from "../base/terminal.ts";
import { readDataFile, updateDataFile } from "../client/data-file.ts";
import { HttpClient } from "../client/http.ts";
import type { Deployment } from "./owner.ts";

const Rotated = z.object({ encryptedAnew: z.int(), unreadable: z.int() });

/** With no secret left in the data folder, the start makes a new one. */
export function retireSecret(dataFolder: string): void {
  if (process.env.BONDPAD_SECRET || process.env.BONDPAD_PREVIOUS_SECRET) {
    throw new CliError(
      "--rotate-secret replaces only the data folder's own secret. Put the old one in BONDPAD_PREVIOUS_SECRET and the new one in BONDPAD_SECRET, start without the flag, and run `bondpad admin secrets rotate`.",
    );
  }
  const { secret, previousSecret } = readDataFile(dataFolder);
  if (!previousSecret) updateDataFile(dataFolder, { secret: undefined, previousSecret: secret });
}

export async function finishRotation({ url, secret, dataFolder }: Deployment): Promise<void> {
  if (!readDataFile(dataFolder).previousSecret) return;
  const operator = new HttpClient({ url, token: secret });
  const { encryptedAnew, unreadable } = await operator.post("/admin/secrets/rotate", {}, Rotated);
  updateDataFile(dataFolder, { previousSecret: undefined });
  const rest = unreadable > 0 ? ` The old one did not open ${unreadable} more.` : "";
  say(
    `Replaced the deployment secret, and encrypted ${count(encryptedAnew, "stored secret")} anew.${rest} Back up again: those in earlier backups need the old secret.`,
  );
}
