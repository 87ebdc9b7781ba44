import { Buffer, isUtf8 } from "node:buffer";
import { CallError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { formatBytes, MAX_REQUEST_BYTES } from "../../base/limits.ts";

/** A request's body as JSON, or undefined if it is empty. */
export async function readJsonBody(request: Request): Promise<unknown> {
  const bytes = await readBody(request, MAX_REQUEST_BYTES);
  if (bytes.length === 0) return undefined;
  // Decoding would turn other bytes into U+FFFD, and save a file that the caller never sent.
  if (!isUtf8(bytes)) {
    throw new CallError(
      "INVALID_ARGUMENT",
      "The request body is not UTF-8. Send such a file with encoding base64.",
    );
  }
  return parseJson(new TextDecoder().decode(bytes), "The request body");
}

export async function readBody(request: Request, limit: number): Promise<Uint8Array> {
  const declared = request.headers.get("content-length");
  if (declared !== null && Number(declared) <= limit) return new Uint8Array(await request.arrayBuffer());

  const parts: Uint8Array[] = [];
  let length = 0;
  const body: ReadableStream<Uint8Array> | null = request.body;
  for await (const part of body ?? []) {
    length += part.length;
    if (length <= limit) parts.push(part);
    // Reading on for a while lets a client finish sending, without which it sees a broken connection.
    else if (length > 4 * limit) break;
  }
  if (length <= limit) return Buffer.concat(parts);
  throw new CallError(
    "REQUEST_TOO_LARGE",
    `A request can have ${formatBytes(limit)}. Send it in smaller calls.`,
    { limit },
  );
}

/** A body as it arrives, for a reader that sets its own limit. Git compresses its longer requests. */
export function partsOf(request: Request): AsyncIterable<Uint8Array> | Uint8Array[] {
  const body: ReadableStream<Uint8Array> | null = request.body;
  if (!body) return [];
  const compressed = request.headers.get("content-encoding") === "gzip";
  return compressed ? body.pipeThrough<Uint8Array>(new DecompressionStream("gzip")) : body;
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
