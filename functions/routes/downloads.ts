import { packTar, type TarEntry } from "modern-tar";
import { unwrap } from "../../shared/errors.ts";
import type { FileEntry } from "../../shared/files/files.ts";
import { queryArguments } from "../../shared/http/api-call.ts";
import { callerOf, edgeHandler, replyHeaders } from "../../shared/http/edge.ts";
import { type Caller, invoke } from "../../shared/invoke.ts";
import type { JsonObject } from "../../shared/json.ts";
import { fileName } from "../../shared/paths.ts";
import { decode } from "../../shared/text.ts";
import { nextFiles, openArchive, openFile, PIECE_BYTES } from "../../shared/workspace/download-steps.ts";
import { type Since, type Step, stillAllowed } from "../../shared/workspace/steps.ts";

/** The two empty blocks that end a tar. A download that is stopped lacks them. */
const TAR_END = 1024;

export const downloads = edgeHandler()
  .get("/api/workspace/files/raw", async (c) => {
    const { opened, download } = await begin(callerOf(c), openFile, queryArguments(c, openFile));
    const body = streamOf(download.inPieces(opened.bytes)).pipeThrough(
      new FixedLengthStream(opened.bytes.length),
    );
    const headers = attachment("application/octet-stream", fileName(opened.path));
    return new Response(body, { headers: { ...replyHeaders(c), ...headers, etag: `"${opened.version}"` } });
  })

  .get("/api/workspace/archive", async (c) => {
    const { opened, download } = await begin(callerOf(c), openArchive, queryArguments(c, openArchive));
    const headers = {
      ...attachment("application/x-tar", "workspace.tar"),
      etag: `"${opened.manifestVersion}"`,
    };
    return new Response(streamOf(tar(download, opened.snapshotId)), {
      headers: { ...replyHeaders(c), ...headers },
    });
  });

type Download = Awaited<ReturnType<typeof begin>>["download"];

async function begin<Opened extends { since: Since }>(caller: Caller, first: Step<Opened>, args: JsonObject) {
  const result = unwrap(await invoke(caller, first, args));
  const opened = first.output.parse(result);

  async function step<Result>(later: Step<Result>, own: JsonObject = {}): Promise<Result> {
    const sent = { projectId: result.projectId, since: opened.since, ...own };
    return later.output.parse(unwrap(await invoke(caller, later, sent, { recheck: true })));
  }

  /** For bytes that a step has just returned. The stream asks for a piece only when the last has left. */
  async function* inPieces(bytes: Uint8Array) {
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      if (start > 0) await step(stillAllowed);
      yield bytes.subarray(start, start + PIECE_BYTES);
    }
  }

  return { opened, download: { step, inPieces } };
}

/** Buffers nothing, so that no piece is fetched before the client can take it. */
function streamOf(pieces: AsyncGenerator<Uint8Array, void>): ReadableStream<Uint8Array> {
  const pull = async (controller: ReadableStreamDefaultController<Uint8Array>) => {
    const piece = await pieces.next();
    if (piece.done) controller.close();
    else controller.enqueue(piece.value);
  };
  return new ReadableStream({ pull }, { highWaterMark: 0 });
}

async function* tar(download: Download, snapshotId: number): AsyncGenerator<Uint8Array, void, void> {
  for (let after = ""; ;) {
    const { files } = await download.step(nextFiles, { snapshotId, after });
    const archive = await packTar(files.map(tarEntry));
    const last = files.at(-1);
    if (!last) return yield archive;
    yield* download.inPieces(archive.subarray(0, -TAR_END));
    after = last.path;
  }
}

function tarEntry({
  path,
  mode,
  updatedAt,
  bytes,
}: Pick<FileEntry, "path" | "mode" | "updatedAt"> & { bytes: Uint8Array }): TarEntry {
  const header = { name: path, mtime: new Date(updatedAt), size: 0 };
  if (mode === "symlink") return { header: { ...header, type: "symlink", linkname: decode(bytes) } };
  if (mode === "submodule") return { header: { ...header, type: "directory" } };
  return {
    header: { ...header, size: bytes.length, mode: mode === "executable" ? 0o755 : 0o644 },
    body: bytes,
  };
}

/** A browser must save a project's file, never show it as a page of this origin. */
export function attachment(type: string, name: string) {
  const encoded = encodeURIComponent(name).replaceAll(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  return {
    "content-type": type,
    "content-disposition": `attachment; filename*=UTF-8''${encoded}`,
    "x-content-type-options": "nosniff",
  };
}
