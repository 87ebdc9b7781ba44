import { withLineFeeds } from "../../../../shared/base/lines.ts";
import { asBuffer } from "../../../../shared/base/text.ts";
import { sourceText } from "../../../../shared/sources/source-text.ts";

/**
 * A source with one character for each byte that a tool gets. No tool reads UTF-16, and to each a comment that
 * only a carriage return ends would swallow the rest of its file.
 */
export function asToolsRead(bytes: Uint8Array): string {
  const isUtf16 = bytes[0] === 0xff || bytes[0] === 0xfe;
  return withLineFeeds((isUtf16 ? Buffer.from(sourceText(bytes)) : asBuffer(bytes)).toString("latin1"));
}
