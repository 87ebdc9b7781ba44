// Tells a project which files a push left out for their size, so that no job runs without them in silence.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod/mini";
import { KiB } from "../../shared/base/limits.ts";
import { UNSENT_KEY } from "../../shared/files/size-rules.ts";
import { ServerError } from "../base/errors.ts";
import { printable, say } from "../base/terminal.ts";
import type { FileStates } from "../git/file-state.ts";
import type { Pair } from "./follow-checkout.ts";

/** The settings hold 96 KiB in all. */
const MAX_LIST_BYTES = 16 * KiB;
const ATTEMPTS = 3;

const Settings = z.object({ settings: z.record(z.string(), z.unknown()), settingsVersion: z.string() });

export async function noteUnsent({ client, project, record }: Pair, paths: string[], remote: FileStates) {
  if (paths.length === 0 && !record.hasUnsent) return;
  // Outdated files are listed first, since they mislead more than missing ones.
  const all = paths
    .map((path) => ({ path, version: remote.get(path)?.version ?? null }))
    .toSorted((a, b) => Number(a.version === null) - Number(b.version === null));
  let bytes = 0;
  const files = all.filter((file) => (bytes += Buffer.byteLength(JSON.stringify(file))) <= MAX_LIST_BYTES);
  const note = all.length > 0 ? { files, more: all.length - files.length } : null;
  const place = { projectId: project.projectId, generation: project.generation };
  for (let attempt = 1; ; attempt++) {
    try {
      const { settings, settingsVersion } = await client.call("workspace.settings.get", place, Settings);
      const change = { ...place, settingsVersion, patch: { [UNSENT_KEY]: note } };
      if (!isDeepStrictEqual(settings[UNSENT_KEY] ?? null, note))
        await client.call("workspace.settings.update", change, z.object({}));
      record.hasUnsent = note !== null;
      return record.save();
    } catch (error) {
      if (!(error instanceof ServerError)) throw error;
      if (error.refusal.code === "SETTINGS_CONFLICT" && attempt < ATTEMPTS) continue;
      return say(
        printable(`Jobs will not know which files were too large to push: ${error.refusal.message}`),
      );
    }
  }
}
