import { Buffer } from "node:buffer";
import { decode } from "./text.ts";

/** Buffers nothing, so that no piece is made before its reader can take it. */
export function streamOf(pieces: AsyncGenerator<Uint8Array, void>): ReadableStream<Uint8Array> {
  const pull = async (controller: ReadableStreamDefaultController<Uint8Array>) => {
    const piece = await pieces.next();
    if (piece.done) controller.close();
    else controller.enqueue(piece.value);
  };
  return new ReadableStream({ pull }, { highWaterMark: 0 });
}

/** A reply's text, or undefined as soon as it passes the limit. */
export async function textWithin(response: Response, maxBytes: number): Promise<string | undefined> {
  const parts: Uint8Array[] = [];
  let length = 0;
  const body: ReadableStream<Uint8Array> | null = response.body;
  for await (const part of body ?? []) {
    length += part.length;
    if (length > maxBytes) return undefined;
    parts.push(part);
  }
  return decode(Buffer.concat(parts));
}
