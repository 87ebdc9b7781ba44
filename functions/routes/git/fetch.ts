// A clone or a fetch. The client repeats what it wants in every round, so nothing is kept between them.
import { Buffer } from "node:buffer";
import { toFailure } from "../../../shared/base/errors.ts";
import { streamOf } from "../../../shared/base/streams.ts";
import type { CallSeries } from "../../../shared/call/invoke.ts";
import { partsOf } from "../../../shared/edge/http/body.ts";
import { readFetch } from "../../../shared/git/remote/requests.ts";
import { asPack } from "../../../shared/git/wire/pack.ts";
import { BANDS, FLUSH, lines, onBand, PacketReader } from "../../../shared/git/wire/pkt-line.ts";
import { negotiate, nextEntries, refsToFetch } from "../../internal/git-remote.ts";

const ENTRIES_PER_CALL = 5000;

export async function answerFetch(request: Request, series: CallSeries) {
  await series.first(refsToFetch);
  const { wish, done, capabilities, negotiates } = await readFetch(new PacketReader(partsOf(request)));
  if (wish.wants.length === 0) return new Uint8Array();
  const thin = capabilities.includes("thin-pack");
  const { common, shallow, unshallow, plan } = await series.next(negotiate, { ...wish, done, thin });

  const cuts = [...shallow.map((id) => `shallow ${id}`), ...unshallow.map((id) => `unshallow ${id}`)];
  const opening = Buffer.concat([
    ...(wish.depth === undefined ? [] : [lines(cuts), FLUSH]),
    lines(negotiates ? acknowledgements(common, done, capabilities) : []),
  ]);
  if (!done) return opening;

  async function* entries() {
    for (let sent = 0; sent < plan.length;) {
      const { bytes, count } = await series.next(nextEntries, {
        plan: plan.slice(sent, sent + ENTRIES_PER_CALL),
      });
      sent += count;
      yield bytes;
    }
  }
  async function* inBands(pack: AsyncIterable<Uint8Array>) {
    try {
      for await (const bytes of pack) yield onBand(BANDS.data, bytes);
      yield FLUSH;
    } catch (error) {
      const { code, message } = toFailure(error, series.requestId);
      yield onBand(BANDS.error, Buffer.from(`${code}: ${message}\n`));
    }
  }
  async function* reply() {
    yield opening;
    const pack = asPack(plan.length, entries());
    yield* capabilities.includes("side-band-64k") ? inBands(pack) : pack;
  }
  return streamOf(reply());
}

function acknowledgements(common: string[], done: boolean, capabilities: string[]): string[] {
  if (common.length === 0) return ["NAK"];
  if (!capabilities.includes("multi_ack_detailed")) return [`ACK ${common[0]}`];
  return [...common.map((id) => `ACK ${id} common`), done ? `ACK ${common.at(-1)}` : "NAK"];
}
