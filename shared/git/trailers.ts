// The lines at the end of a commit's message that say how it came about.
import type { Admission } from "../call/messages.ts";

const KEYS = ["Via", "Changed-by", "Merged-by", "Merged-via"] as const;
export type Trailers = Partial<Record<(typeof KEYS)[number], string | string[]>>;

/** A line that would pass for one of these trailers, or the line of scissors below which Git looks for none. */
const MISLEADING = new RegExp(String.raw`^(?=(?:${KEYS.join("|")})[ \t]*:|. -{24} >8 -{24}$)`, "gim");
const TRAILER = /^[\w-]+: \S/;

/** The app or token that a call came through. A person in the console or at their own checkout uses none. */
export const appOf = ({ via, inConsole, isLocal }: Admission): string | undefined =>
  inConsole || isLocal ? undefined : via;

/** Each value stays on its line, and the message cannot speak in the trailers' name. */
export function withTrailers(message: string, trailers: Trailers): string {
  const lines = Object.entries(trailers).flatMap(([key, values]) =>
    [...new Set([values ?? []].flat())].map(
      (value) => `${key}: ${value.replaceAll(/[\s\p{Cc}\p{Cf}]+/gu, " ").trim()}`,
    ),
  );
  if (lines.length === 0) return message;
  const text = message.replaceAll(MISLEADING, "> ").trimEnd();
  // Git reads only the last paragraph, so a `Signed-off-by` must stay in it.
  const [, ...paragraphs] = text.split(/\n[ \t\r]*\n/);
  const joins = paragraphs
    .at(-1)
    ?.split("\n")
    .every((line) => TRAILER.test(line));
  return `${text}${joins ? "\n" : "\n\n"}${lines.join("\n")}`;
}
