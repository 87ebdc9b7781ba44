import { createWriteStream, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import * as z from "zod/mini";
import { sha256 } from "../../shared/base/hash.ts";
import { formatBytes } from "../../shared/base/limits.ts";
import { clip } from "../../shared/base/text.ts";
import { describeReport } from "../../shared/jobs/kinds/index.ts";
import type { Section } from "../../shared/jobs/kinds/kind.ts";
import { CliError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { printable, say } from "../base/terminal.ts";
import type { HttpClient } from "../client/http.ts";

const place = { path: z.nullable(z.string()), line: z.nullable(z.number()), column: z.nullable(z.number()) };

/** Absent from the replies of a gateway of the first release, as `outcome` is. */
export const Skipped = z.optional(z.array(z.looseObject({ what: z.string(), why: z.string() })));

export const JobResult = z.looseObject({
  operation: z.string(),
  passed: z.nullable(z.boolean()),
  outcome: z.optional(z.string()),
  summary: z.string(),
  skipped: Skipped,
  diagnostics: z.array(
    z.looseObject({ severity: z.string(), code: z.string(), message: z.string(), ...place }),
  ),
  artifacts: z.array(
    z.looseObject({
      uri: z.string(),
      name: z.string(),
      sha256: z.string(),
      truncated: z.boolean(),
      whole: z.optional(z.looseObject({ byteLength: z.number(), truncated: z.boolean() })),
    }),
  ),
  logEnd: z.optional(z.string()),
  failureTime: z.optional(z.number()),
  nextOffset: z.nullable(z.number()),
});
type JobResult = z.infer<typeof JobResult>;

export async function wholeResult(client: HttpClient, job: JsonObject): Promise<JobResult> {
  const result = await client.call("jobs.result", job, JobResult);
  while (result.nextOffset !== null) {
    const page = await client.call("jobs.result", { ...job, offset: result.nextOffset }, JobResult);
    result.diagnostics.push(...page.diagnostics);
    result.nextOffset = page.nextOffset;
  }
  return result;
}

const [TAIL_LINES, TAIL_WIDTH] = [10, 200];

/** A gateway's `logEnd` can fill several screens. */
function tailOf(logEnd: string): string[] {
  const lines = logEnd.trimEnd().split(/\r?\n/);
  const tail = lines.slice(-TAIL_LINES).map((line) => clip(line, TAIL_WIDTH));
  if (tail.join("\n") === lines.join("\n")) return tail;
  return ["… The log's end follows. --out FOLDER saves the log, and --json has more of its end.", ...tail];
}

const sectionLines = ({ title, note, rows = [], names = [] }: Section) => [
  `${title}:${note ? ` ${note}` : ""}`,
  ...rows.map(([label, value]) => `  ${label}: ${[value].flat().join(", ")}`),
  ...(names.length > 0 ? [`  ${names.join(", ")}`] : []),
];

/** Diagnostics as compilers print them, which editors can follow. */
export function renderJobResult(result: JobResult): string {
  const { diagnostics, logEnd, failureTime, skipped = [], summary, passed, outcome } = result;
  const lines = diagnostics.map(({ path, line, column, severity, message, code }) => {
    const where = path === null ? "" : `${[path, line, line && column].filter(Boolean).join(":")}: `;
    return `${where}${severity}: ${message} [${code}]`;
  });
  return [
    ...(logEnd ? tailOf(logEnd) : []),
    ...lines,
    ...describeReport(result).flatMap(sectionLines),
    ...skipped.map(({ what, why }) => `skipped: ${what}: ${why}`),
    ...(failureTime === undefined ? [] : [`The first failure is at ${failureTime} in the waveform.`]),
    summary,
    // The summary of such a job may only quote an engine.
    ...(passed === null && outcome ? [`Outcome: ${outcome.replace("_", " ")}.`] : []),
  ]
    .map((line) => `${printable(line)}\n`)
    .join("");
}

const Chunk = z.object({ content: z.string(), nextOffset: z.nullable(z.number()) });

/** A waveform that is longer than its artifact. Half of one would look like a shorter run, so none is left. */
async function saveWhole(client: HttpClient, names: JsonObject, path: string): Promise<void> {
  const query = z.object({ projectId: z.string(), jobId: z.string(), name: z.string() }).parse(names);
  const reply = await client.download("/api/jobs/artifact/raw", query);
  try {
    await pipeline(reply, createWriteStream(path));
  } catch (error) {
    rmSync(path, { force: true });
    const cause = error instanceof Error ? error.message : "unknown";
    throw new CliError(`${path} could not be saved whole (${cause}). Try again.`);
  }
}

export async function saveArtifacts(
  client: HttpClient,
  job: JsonObject,
  { artifacts }: JobResult,
  folder: string,
): Promise<void> {
  mkdirSync(folder, { recursive: true });
  for (const { uri, name, truncated, whole, ...expected } of artifacts) {
    const path = join(folder, basename(name));
    if (whole) {
      await saveWhole(client, { ...job, name }, path);
      say(`Saved ${path}${whole.truncated ? `, which was cut at ${formatBytes(whole.byteLength)}` : ""}`);
      continue;
    }
    const chunks = [];
    for (let offset: number | null = 0; offset !== null;) {
      const chunk: z.infer<typeof Chunk> = await client.call("jobs.artifact", { ...job, uri, offset }, Chunk);
      chunks.push(Buffer.from(chunk.content, "base64"));
      offset = chunk.nextOffset;
    }
    const bytes = Buffer.concat(chunks);
    if (sha256(bytes) !== expected.sha256) throw new CliError(`${name} arrived damaged. Try again.`);
    writeFileSync(path, bytes);
    say(`Saved ${path}${truncated ? ", which was cut at 8 MiB" : ""}`);
  }
}
