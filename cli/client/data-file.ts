import { join } from "node:path";
import * as z from "zod/mini";
import { readJson, writeJson } from "../base/storage.ts";

/** `serve` saves each field as it gets it, so that the next start can finish one that was cut short. */
const DataFile = z.partial(
  z.object({
    secret: z.string(),
    previousSecret: z.string(),
    organizationId: z.string(),
    adminToken: z.string(),
    token: z.string(),
    tokenId: z.string(),
    runnerToken: z.string(),
    sampleProjectId: z.string(),
  }),
);

export type DataFile = z.infer<typeof DataFile>;

const fileIn = (dataFolder: string): string => join(dataFolder, "serve.json");

export function readDataFile(dataFolder: string): DataFile {
  return readJson(fileIn(dataFolder), DataFile) ?? {};
}

export function updateDataFile(dataFolder: string, changes: DataFile): void {
  writeJson(fileIn(dataFolder), { ...readDataFile(dataFolder), ...changes });
}
