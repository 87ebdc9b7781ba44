// A backup file is gzipped JSON lines: a header, the Organization's pages, each project's, and a SHA-256 of all those.
import { createHash, randomUUID } from "node:crypto";
import { createReadStream, createWriteStream, existsSync, renameSync, rmSync, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import * as z from "zod/mini";
import { CliError, errorCode } from "../base/errors.ts";
import { tryParseJson } from "../base/json.ts";

export const FORMAT = 1;
const INTERRUPTIONS = ["SIGINT", "SIGTERM", "SIGHUP"];

export const BackupProjects = z.array(z.object({ projectId: z.string(), slug: z.string() }));

const BackupHeader = z.object({
  bondpadBackup: z.literal(FORMAT),
  version: z.string(),
  createdAt: z.string(),
  organizationId: z.string(),
  name: z.string(),
  projects: BackupProjects,
});
export type BackupHeader = z.infer<typeof BackupHeader>;

export const Page = z.object({
  /** Absent from the Organization's own pages. */
  projectId: z.optional(z.string()),
  schemaVersion: z.int(),
  tables: z.array(z.looseObject({ rows: z.array(z.unknown()) })),
  /** What failed its hash when the project was read. */
  damage: z.optional(z.array(z.string())),
});
export type Page = z.infer<typeof Page>;

const Trailer = z.object({ sha256: z.string() });
const AnyFormat = z.object({ bondpadBackup: z.int() });

/** The file gets its name only once it has been verified. A backup of damaged content never replaces an older one. */
export async function writeBackup(
  file: string,
  header: BackupHeader,
  pages: AsyncIterable<Page>,
): Promise<{ file: string; damage: string[] }> {
  async function* lines() {
    const hash = createHash("sha256");
    const line = (value: unknown) => {
      const text = `${JSON.stringify(value)}\n`;
      hash.update(text);
      return text;
    };
    yield line(header);
    for await (const page of pages) yield line(page);
    yield `${JSON.stringify({ sha256: hash.digest("hex") })}\n`;
  }
  // A name of its own, since a scheduled backup can overlap the last one.
  const draft = `${file}.${randomUUID().slice(0, 8)}.partial`;
  function interrupt(signal: NodeJS.Signals) {
    rmSync(draft, { force: true });
    process.kill(process.pid, signal);
  }
  for (const signal of INTERRUPTIONS) process.once(signal, interrupt);
  try {
    await pipeline(lines, createGzip({ level: 3 }), createWriteStream(draft, { mode: 0o600, flush: true }));
    const { damage } = await verifyBackup(draft);
    const name = damage.length > 0 && existsSync(file) ? `${file}.damaged` : file;
    renameSync(draft, name);
    return { file: name, damage };
  } finally {
    rmSync(draft, { force: true });
    for (const signal of INTERRUPTIONS) process.off(signal, interrupt);
  }
}

export interface Contents {
  header: BackupHeader;
  /** Keyed by project ID. The Organization's own part has the key `undefined`. */
  parts: Map<string | undefined, { schemaVersion: number; pages: number; rows: number }>;
  /** What failed its hash, each as `slug: finding`. */
  damage: string[];
}

export async function verifyBackup(file: string): Promise<Contents> {
  if (!statSync(file).isFile()) throw new CliError(`${file} is not a file. Name a backup that is on disk.`);
  let header: BackupHeader | undefined;
  const damage: string[] = [];
  const parts: Contents["parts"] = new Map();
  for await (const entry of readBackup(file)) {
    if ("bondpadBackup" in entry) {
      header = entry;
      continue;
    }
    const part = parts.get(entry.projectId) ?? { schemaVersion: entry.schemaVersion, pages: 0, rows: 0 };
    part.pages++;
    for (const { rows } of entry.tables) part.rows += rows.length;
    parts.set(entry.projectId, part);
    for (const finding of entry.damage ?? [])
      damage.push(`${header?.projects.find((each) => each.projectId === entry.projectId)?.slug}: ${finding}`);
  }
  const expected = [undefined, ...(header?.projects ?? []).map(({ projectId }) => projectId)];
  if (!header || [...parts.keys()].join() !== expected.join()) throw damaged(file, "it lacks a part");
  return { header, parts, damage };
}

/** Throws at the end if the file is not as it was written. */
export async function* readBackup(file: string): AsyncGenerator<BackupHeader | Page> {
  const hash = createHash("sha256");
  let isFirst = true;
  let checksum: string | undefined;
  for await (const line of linesOf(file)) {
    const value = tryParseJson(line);
    if (checksum !== undefined) throw damaged(file, "it goes on after its end");
    checksum = isFirst ? undefined : Trailer.safeParse(value).data?.sha256;
    if (checksum !== undefined) continue;
    hash.update(`${line}\n`);
    const entry = isFirst ? headerOf(file, value) : Page.safeParse(value).data;
    if (!entry) throw damaged(file, "a page cannot be read");
    isFirst = false;
    yield entry;
  }
  if (checksum !== hash.digest("hex")) throw damaged(file, "its checksum is missing or wrong");
}

function headerOf(file: string, value: unknown): BackupHeader {
  const header = BackupHeader.safeParse(value).data;
  if (header) return header;
  if ((AnyFormat.safeParse(value).data?.bondpadBackup ?? 0) > FORMAT)
    throw new CliError(`${file} was written by a newer Bondpad. Upgrade this program to read it.`);
  throw new CliError(`${file} is not a Bondpad backup. Name a file that \`bondpad admin backup\` wrote.`);
}

/** This avoids `readline`, which reads 1,024 lines ahead. Here that could be gigabytes. */
async function* linesOf(file: string): AsyncGenerator<string> {
  try {
    const input = createGunzip();
    // The pipeline hands any error on to `input`.
    pipeline(createReadStream(file), input).catch(() => {});
    let line = "";
    for await (const text of input.setEncoding("utf8")) {
      const [end = "", ...starts] = String(text).split("\n");
      line += end;
      for (const start of starts) {
        yield line;
        line = start;
      }
    }
    if (line) yield line;
  } catch (error) {
    if (!errorCode(error)?.startsWith("Z_")) throw error;
    throw damaged(file, "it is cut short, altered or not gzip");
  }
}

const damaged = (file: string, cause: string) =>
  new CliError(`${file} is no whole backup: ${cause}. Copy it again, or use another one.`);
