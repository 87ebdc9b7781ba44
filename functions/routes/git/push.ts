// A push. Its pack goes to the workspace piece by piece, and counts only once all of it has been checked.
import { Buffer } from "node:buffer";
import { type Failure, toFailure } from "../../../shared/base/errors.ts";
import { formatBytes, MiB } from "../../../shared/base/limits.ts";
import type { CallSeries } from "../../../shared/call/invoke.ts";
import { partsOf } from "../../../shared/edge/http/body.ts";
import type { RefUpdate } from "../../../shared/git/remote/ref-updates.ts";
import { readPush } from "../../../shared/git/remote/requests.ts";
import { PACK_PIECE_BYTES } from "../../../shared/git/store/packs.ts";
import { inPieces, MAX_PACK_BYTES, packTooLarge } from "../../../shared/git/wire/pack.ts";
import { BANDS, FLUSH, lines, onBand, PacketReader } from "../../../shared/git/wire/pkt-line.ts";
import { discardUpload, finishPush, refsToPush, uploadPiece } from "../../internal/git-remote.ts";

const MAX_BODY_BYTES = MAX_PACK_BYTES + 2 * MiB;

export async function answerPush(request: Request, series: CallSeries): Promise<Uint8Array> {
  await series.first(refsToPush);
  if (Number(request.headers.get("content-length")) > MAX_BODY_BYTES)
    throw packTooLarge(formatBytes(MAX_PACK_BYTES));
  const reader = new PacketReader(partsOf(request));
  const { updates, capabilities, options } = await readPush(reader);
  // Before a large push, Git tries its credentials with an empty one.
  if (updates.length === 0) return new Uint8Array();

  let pack: number | undefined;
  try {
    for await (const piece of inPieces(reader.rest(), PACK_PIECE_BYTES))
      ({ pack } = await series.next(uploadPiece, { pack, piece }));
    await series.next(finishPush, { pack, updates, keepChanges: options.includes("keep-changes") });
    return report(updates, capabilities);
  } catch (error) {
    // If discarding fails too, the pack expires by itself.
    if (pack !== undefined) await series.next(discardUpload, { pack }).catch(() => undefined);
    if (!capabilities.includes("report-status")) throw error;
    await drain(reader);
    return report(updates, capabilities, toFailure(error, series.requestId));
  }
}

/** Reads the rest of a refused push, since Git reads no reply until it has sent everything. */
async function drain(reader: PacketReader): Promise<void> {
  let length = 0;
  for await (const part of reader.rest()) if ((length += part.length) > 4 * MAX_BODY_BYTES) return;
}

function report(updates: RefUpdate[], capabilities: string[], failure?: Failure): Uint8Array {
  if (!capabilities.includes("report-status")) return new Uint8Array();
  const reason = failure && `${failure.code}: ${failure.message}`.replaceAll(/\p{Cc}/gu, " ");
  const verdicts = updates.map(({ name }) => (reason ? `ng ${name} ${reason}` : `ok ${name}`));
  const status = Buffer.concat([lines(["unpack ok", ...verdicts]), FLUSH]);
  return capabilities.includes("side-band-64k") ? Buffer.concat([onBand(BANDS.data, status), FLUSH]) : status;
}
