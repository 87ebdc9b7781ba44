// A log that is too long for an artifact is also kept as a gzip file, which any gunzip reads. Each of its members
// is a block of whole lines, and an extra header field says which, so that a reader unpacks only what it needs.
import { Buffer } from "node:buffer";
import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";
import { KiB, MiB } from "../../base/limits.ts";
import { asBuffer } from "../../base/text.ts";

export const LOG_BLOCK_BYTES = 256 * KiB;
const MAX_UNPACKED_BYTES = 2 * MiB;

/** gzip's header with FEXTRA set, up to the 12 bytes of the subfield `BL`: size, first line and number of lines. */
const HEADER = Buffer.from([0x1f, 0x8b, 8, 4, 0, 0, 0, 0, 0, 255, 16, 0, 0x42, 0x4c, 12, 0]);
const HEADER_BYTES = HEADER.length + 12;
const TRAILER_BYTES = 8;

export interface LogBlock {
  firstLine: number;
  lineCount: number;
  bytes(): Uint8Array;
}

export function packBlock(bytes: Uint8Array, firstLine: number, lineCount: number): Buffer {
  const member = Buffer.concat([
    HEADER,
    Buffer.alloc(12),
    deflateRawSync(bytes, { level: 1 }),
    Buffer.alloc(TRAILER_BYTES),
  ]);
  [member.length, firstLine, lineCount].forEach((value, index) =>
    member.writeUInt32LE(value, HEADER.length + 4 * index),
  );
  member.writeUInt32LE(crc32(bytes), member.length - TRAILER_BYTES);
  member.writeUInt32LE(bytes.length, member.length - 4);
  return member;
}

/** Gives no block for a gzip file that something else has made. */
export function packedBlocks(file: Uint8Array): LogBlock[] {
  const blocks: LogBlock[] = [];
  for (
    let rest = asBuffer(file);
    rest.length > HEADER_BYTES && HEADER.equals(rest.subarray(0, HEADER.length));
  ) {
    const [size = 0, firstLine = 0, lineCount = 0] = [0, 4, 8].map((at) =>
      rest.readUInt32LE(HEADER.length + at),
    );
    if (size < HEADER_BYTES + TRAILER_BYTES) break;
    const body = rest.subarray(HEADER_BYTES, size - TRAILER_BYTES);
    blocks.push({
      firstLine,
      lineCount,
      bytes: () => inflateRawSync(body, { maxOutputLength: MAX_UNPACKED_BYTES }),
    });
    rest = rest.subarray(size);
  }
  return blocks;
}
