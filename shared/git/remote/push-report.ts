// A host's answer to a push.
import { Buffer } from "node:buffer";
import { stripVTControlCharacters } from "node:util";
import { KiB, MINUTE } from "../../base/limits.ts";
import { redact } from "../../base/redact.ts";
import { clip, decode } from "../../base/text.ts";
import { ProviderError } from "../../providers/failures.ts";
import type { ProviderName } from "../../providers/hosts.ts";
import { BANDS, packet, PacketReader } from "../wire/pkt-line.ts";

/** Keep-alives could otherwise hold a call for ever. */
const LONGEST_WAIT = 10 * MINUTE;
const KEPT_BYTES = 16 * KiB;
const SHOWN_CHARACTERS = 1000;

/** The details of a refused push: Git's short reason, and the end of what the host's hooks printed. */
export type PushRefusal = { providerReason: string; providerMessage?: string };

/** Undefined if the ref moved. Throws if the reply does not say. */
export async function readPushReport(
  reply: AsyncIterable<Uint8Array>,
  { provider, ref, hasBands }: { provider: ProviderName; ref: string; hasBands: boolean },
): Promise<PushRefusal | undefined> {
  const malformed = () => new ProviderError(provider, "malformed_reply");
  let printed: Buffer = Buffer.alloc(0);

  /** The report is itself made of packets, which the data band may cut anywhere. */
  async function* dataBand(): AsyncGenerator<Uint8Array, void, void> {
    const [outer, deadline] = [new PacketReader(reply, malformed), Date.now() + LONGEST_WAIT];
    for (let payload; (payload = await outer.next());) {
      if (Date.now() > deadline) throw new ProviderError(provider, "timeout");
      const [band, bytes] = [payload[0], payload.subarray(1)];
      if (band === BANDS.data) yield bytes;
      else if (band === BANDS.progress) printed = Buffer.concat([printed, bytes]).subarray(-KEPT_BYTES);
      else if (band === BANDS.error) throw new ProviderError(provider, "unavailable");
      // A host may refuse before it opens the bands.
      else return yield packet(payload);
    }
  }

  const [unpacked = "", verdict = ""] = await new PacketReader(
    hasBands ? dataBand() : reply,
    malformed,
  ).section(10);
  if (verdict === `ok ${ref}`) return undefined;
  const isRefused = verdict.startsWith("ng ");
  if (!isRefused && !/^(?:unpack (?!ok)|ERR )/.test(unpacked)) throw malformed();
  const providerMessage = plainEnd(decode(printed));
  return {
    providerReason: clip(isRefused ? verdict.split(" ").slice(2).join(" ") : unpacked, 200),
    ...(providerMessage && { providerMessage }),
  };
}

/** Hooks write for a terminal, with colours and padding. */
function plainEnd(printed: string): string {
  const lines = stripVTControlCharacters(printed).split(/[\r\n]+/);
  const text = redact(
    lines
      .map((line) => line.replaceAll(/\p{C}/gu, " ").trim())
      .filter(Boolean)
      .join("\n"),
  );
  return text.length > SHOWN_CHARACTERS ? `…${text.slice(-SHOWN_CHARACTERS).toWellFormed()}` : text;
}
