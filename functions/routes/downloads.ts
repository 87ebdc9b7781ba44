import { packTar, type TarEntry } from "modern-tar";
import { fileName } from "../../shared/base/paths.ts";
import { streamOf } from "../../shared/base/streams.ts";
import { decode } from "../../shared/base/text.ts";
import { callSeries, type CallSeries } from "../../shared/call/invoke.ts";
import { queryArguments } from "../../shared/edge/http/api-call.ts";
import { attachment } from "../../shared/edge/http/body.ts";
import { callerOf, edgeHandler, replyHeaders } from "../../shared/edge/http/edge.ts";
import type { FileEntry } from "../../shared/files/files.ts";
import { artifactBody, openArtifact } from "../internal/artifacts.ts";
import { nextFiles, openArchive, openFile, PIECE_BYTES } from "../internal/downloads.ts";
import { stillAllowed } from "../internal/guard.ts";

/** The two empty blocks that end a tar. A download that is stopped lacks them. */
const TAR_END = 1024;

export const downloadRoutes = edgeHandler()
  .get("/api/workspace/files/raw", async (c) => {
    const series = callSeries(callerOf(c), queryArguments(c, openFile));
    const opened = await series.first(openFile);
    const body = streamOf(inPieces(series, opened.bytes)).pipeThrough(
      new FixedLengthStream(opened.bytes.length),
    );
    const headers = attachment("application/octet-stream", fileName(opened.path));
    return new Response(body, { headers: { ...replyHeaders(c), ...headers, etag: `"${opened.version}"` } });
  })

  .get("/api/jobs/artifact/raw", async (c) => {
    const { name, body } = await artifactBody(callSeries(callerOf(c), queryArguments(c, openArtifact)));
    return new Response(body, {
      headers: { ...replyHeaders(c), ...attachment("application/octet-stream", name) },
    });
  })

  .get("/api/workspace/archive", async (c) => {
    const series = callSeries(callerOf(c), queryArguments(c, openArchive));
    const opened = await series.first(openArchive);
    const headers = {
      ...attachment("application/x-tar", "workspace.tar"),
      etag: `"${opened.manifestVersion}"`,
    };
    return new Response(streamOf(tar(series, opened.snapshotId)), {
      headers: { ...replyHeaders(c), ...headers },
    });
  });

/**
 * Sends bytes that an action has just returned, and checks access again before each later piece.
 * The stream asks for a piece only when the one before it has been sent.
 */
async function* inPieces(series: CallSeries, bytes: Uint8Array) {
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    if (start > 0) await series.next(stillAllowed);
    yield bytes.subarray(start, start + PIECE_BYTES);
  }
}

async function* tar(series: CallSeries, snapshotId: number): AsyncGenerator<Uint8Array, void, void> {
  for (let after = ""; ;) {
    const { files } = await series.next(nextFiles, { snapshotId, after });
    const archive = await packTar(files.map(tarEntry));
    const last = files.at(-1);
    if (!last) return yield archive;
    yield* inPieces(series, archive.subarray(0, -TAR_END));
    after = last.path;
  }
}

function tarEntry(file: Pick<FileEntry, "path" | "mode" | "updatedAt"> & { bytes: Uint8Array }): TarEntry {
  const { path, mode, updatedAt, bytes } = file;
  const header = { name: path, mtime: new Date(updatedAt), size: 0 };
  if (mode === "symlink") return { header: { ...header, type: "symlink", linkname: decode(bytes) } };
  if (mode === "submodule") return { header: { ...header, type: "directory" } };
  return {
    header: { ...header, size: bytes.length, mode: mode === "executable" ? 0o755 : 0o644 },
    body: bytes,
  };
}
