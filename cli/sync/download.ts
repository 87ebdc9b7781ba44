import { createTarDecoder } from "modern-tar";
import { sha256 } from "../../shared/base/hash.ts";
import { CliError, errorMessage, isRefusal } from "../base/errors.ts";
import type { HttpClient } from "../client/http.ts";
import type { FileState } from "../git/file-state.ts";
import type { RemoteFiles } from "./remote-files.ts";

/** Past this many files, one archive is quicker than a call each, and spares the rate limit. */
const MAX_SINGLE_DOWNLOADS = 50;

export interface Download {
  path: string;
  state: FileState;
  /** Undefined when the project no longer holds the version that was asked for. */
  content: Buffer | undefined;
}

/** Yields every wanted file once, checked against its hash. */
export async function* downloadFiles(
  client: HttpClient,
  projectId: string,
  wanted: RemoteFiles,
): AsyncGenerator<Download> {
  const missing = new Map(wanted);
  // Only the archive carries an oversize file.
  if (missing.size > MAX_SINGLE_DOWNLOADS || missing.values().some(({ oversize }) => oversize)) {
    for await (const { path, content } of archivedFiles(client, projectId)) {
      const state = missing.get(path);
      if (state?.version !== sha256(content)) continue;
      missing.delete(path);
      yield { path, state, content };
    }
  }
  for (const [path, state] of missing) {
    const content = await singleFile(client, projectId, path);
    yield { path, state, content: content && sha256(content) === state.version ? content : undefined };
  }
}

async function singleFile(client: HttpClient, projectId: string, path: string): Promise<Buffer | undefined> {
  try {
    return await readAll(await client.download("/api/workspace/files/raw", { projectId, path }));
  } catch (error) {
    if (isRefusal(error, "FILE_NOT_FOUND", "FILE_TOO_LARGE")) return undefined;
    throw downloadFailure(error);
  }
}

async function* archivedFiles(client: HttpClient, projectId: string) {
  try {
    const reply = await client.download("/api/workspace/archive", { projectId });
    // Only a strict decoder tells an archive that was cut short from a whole one.
    const entries = new Response(reply).body?.pipeThrough(createTarDecoder({ strict: true }));
    for await (const { header, body } of entries ?? []) {
      const data = await readAll(body);
      yield {
        path: header.name,
        content: header.type === "symlink" ? Buffer.from(header.linkname ?? "") : data,
      };
    }
  } catch (error) {
    throw downloadFailure(error);
  }
}

async function readAll(stream: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of stream) chunks.push(chunk);
  return Buffer.concat(chunks);
}

function downloadFailure(error: unknown): CliError {
  if (error instanceof CliError) return error;
  return new CliError(`The download broke off (${errorMessage(error)}). Pull again to get the rest.`);
}
