// One job on a runner: claim it, keep its lease alive, run its engine and report.
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import { KiB, SECOND } from "../../shared/base/limits.ts";
import { asBuffer, clip } from "../../shared/base/text.ts";
import { OPTION_NAMES } from "../../shared/jobs/kinds/options.ts";
import { claimed, heartbeatReply, type Offer } from "../../shared/jobs/protocol/messages.ts";
import { WAVEFORM_PART_BYTES } from "../../shared/jobs/protocol/plan.ts";
import { mentionSkipped, withinLimit } from "../../shared/jobs/protocol/skipped.ts";
import { FORMAT } from "../../shared/waves/stored-form.ts";
import { isRefusal, ServerError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import type { HttpClient } from "../client/http.ts";
import type { ReadyEngine } from "./engines/available.ts";
import { type EngineResult, type Job, unfinished } from "./engines/common/engine.ts";
import type { ProjectBuilds } from "./engines/common/kept-builds.ts";
import { jobOf } from "./engines/common/sides.ts";
import type { Spool } from "./engines/common/spool.ts";

/** How long a request is retried. It is longer than a lease, after which the job is another runner's. */
const RETRY_PERIOD = 30 * SECOND;
const RETRY_DELAY = SECOND / 2;
/** Long enough to relieve an overloaded gateway, and short enough for several tries within a lease. */
const OVERLOAD_DELAY = 2 * SECOND;
/** Many jobs end sooner, and so need no heartbeat at all. A cancellation can wait this long. */
const FIRST_HEARTBEAT = SECOND / 2;
/** An artifact up to this size travels with the verdict, which saves a request and a write to disk. */
const MAX_ENCLOSED_BYTES = 256 * KiB;

/** A gateway of the first release sends no such list, and drops the runner's `skipped` and `notRun`. */
const knowsSkipped = z.object({ plan: z.object({ skipped: z.array(z.unknown()) }) });

type Send = (route: string, fields?: JsonObject) => Promise<unknown>;

/** Resolves with what became of the job, for the runner's log. */
export async function runJob(
  client: Pick<HttpClient, "post">,
  engines: ReadyEngine[],
  offer: Offer,
  shutdown: AbortSignal,
  { builds, onResult }: { builds?: ProjectBuilds; onResult?: () => void } = {},
): Promise<string> {
  const claim = await client.post("/runner/claim", offer, z.unknown());
  const { leaseId, plan, files, finishTakesArtifacts, waveformFormat } = claimed.parse(claim);
  const send: Send = (route, fields) =>
    withRetries(
      () => client.post(`/runner/${route}`, { ...offer, leaseId, ...fields }, z.unknown()),
      shutdown,
    );
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, shutdown]);
  void keepLease(send, stop);

  let result: EngineResult | undefined;
  try {
    const bundle = files.map(({ path, content }): [string, Buffer] => [path, Buffer.from(content, "base64")]);
    result = await runEngine(engines, { ...jobOf(plan, bundle), builds }, signal);
    if (!result) {
      await send("release");
      return `${plan.operation} was stopped`;
    }
    onResult?.();
    // The list, even when empty, tells the gateway that this runner knows the whole plan.
    const { artifacts, skipped = [], ...found } = result;
    const verdict = { ...found, skipped: withinLimit(skipped), knownOptions: OPTION_NAMES };
    if (!knowsSkipped.safeParse(claim).success) {
      verdict.summary = mentionSkipped(clip(verdict.summary, 1700), verdict.skipped);
      if (verdict.notRun) verdict.passed = null;
    }
    const enclosed = [];
    for (const each of artifacts) {
      const { name, truncated, indexed } = each;
      const { bytes, ...place } =
        indexed && waveformFormat === FORMAT
          ? await sendEarlierParts(send, name, indexed)
          : { bytes: each.bytes };
      const artifact = { name, truncated, ...place, content: asBuffer(bytes).toString("base64") };
      if (finishTakesArtifacts && bytes.length <= MAX_ENCLOSED_BYTES) enclosed.push(artifact);
      else await send("artifact", artifact);
    }
    await send("finish", { verdict, ...(enclosed.length > 0 && { artifacts: enclosed }) }).catch(
      (error: unknown) => {
        if (!isRefusal(error, "INVALID_ARGUMENT")) throw error;
        const { artifacts: _, ...invalid } = breakdown("The engine's report was not valid.");
        return send("finish", { verdict: invalid });
      },
    );
    return `${plan.operation} with ${plan.engine} ended`;
  } finally {
    stop.abort();
    for (const { indexed } of result?.artifacts ?? []) indexed?.close();
  }
}

/** Gives the last part of an indexed waveform, which travels as its artifact. */
async function sendEarlierParts(send: Send, name: string, indexed: Spool) {
  const read = (part: number) => indexed.read(part * WAVEFORM_PART_BYTES, (part + 1) * WAVEFORM_PART_BYTES);
  const lastPart = Math.ceil(indexed.byteLength / WAVEFORM_PART_BYTES) - 1;
  for (let part = 0; part < lastPart; part++)
    await send("waveform", { name, part, content: read(part).toString("base64") });
  return { bytes: read(lastPart), lastPart };
}

/** Returns undefined if the job was stopped. */
async function runEngine(
  engines: ReadyEngine[],
  job: Job,
  signal: AbortSignal,
): Promise<EngineResult | undefined> {
  const engine = engines.find(({ name }) => name === job.plan.engine);
  try {
    signal.throwIfAborted();
    const result = await engine?.run(job, signal);
    if (!engine || !result) return undefined;
    const isKnownVersion = job.plan.engineVersions?.includes(await engine.version()) ?? false;
    return { ...result, repeatable: isKnownVersion && result.repeatable !== false };
  } catch (error) {
    // Only the kind of error is passed on: its message could show this machine's paths.
    const kind = error instanceof Error ? error.name : "an error";
    return signal.aborted ? undefined : breakdown(`The engine broke down on its runner (${kind}).`);
  }
}

function breakdown(cause: string): EngineResult {
  return { ...unfinished(`${cause} Try another offer, or tell the runner's operator.`), skipped: [] };
}

/** Stops the job when it is cancelled, and when the lease is lost or cannot be renewed. */
async function keepLease(send: Send, stop: AbortController): Promise<void> {
  const isCancelled = async () => heartbeatReply.parse(await send("heartbeat")).cancel;
  await sleep(FIRST_HEARTBEAT, undefined, { signal: stop.signal }).catch(() => {});
  while (!stop.signal.aborted) if (await isCancelled().catch(() => true)) stop.abort();
}

/** Retries long enough to outlast a gateway's restart. Every request is safe to repeat, and a refusal is final. */
async function withRetries<T>(request: () => Promise<T>, shutdown: AbortSignal): Promise<T> {
  for (const end = Date.now() + RETRY_PERIOD; ;) {
    try {
      return await request();
    } catch (error) {
      // No rate limit holds for a runner, so this code can only mean an overload.
      const isOverload = isRefusal(error, "cloud_rate_limited");
      const isFinal =
        !isOverload && error instanceof ServerError && !isRefusal(error, "UNAVAILABLE", "INTERNAL");
      if (isFinal || shutdown.aborted || Date.now() > end) throw error;
      await sleep(isOverload ? OVERLOAD_DELAY : RETRY_DELAY);
    }
  }
}
