import { join } from "node:path";
import * as z from "zod/mini";
import { readJson, writeJson } from "../base/storage.ts";

/** Filled in step by step, so that a start which was cut short is finished by the next. */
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
