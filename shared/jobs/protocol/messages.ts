// What a runner and the gateway say to each other. The WebSocket carries only presence, versions, offers and wipes.
// Sources and results travel over HTTP, on the call path, under a lease.
import { z } from "zod";
import { sha256 } from "../../base/hash.ts";
import { jobPlan } from "./plan.ts";

export const LINK_ROUTE = "/runner/link";

/** A job that this runner may now claim. `ticket` names a job across projects and generations. */
const offer = z.object({ projectId: z.string(), ticket: z.string() });
export type Offer = z.output<typeof offer>;

/** A runtime that this runner is to hold. It dials that project's workspace with the lease. */
const runtimeOffer = z.object({ type: z.literal("runtime"), projectId: z.string(), leaseId: z.string() });
export type RuntimeOffer = z.output<typeof runtimeOffer>;

/** Every runner hears of a wipe, even one that may not know of the project, so a wipe does not name its ID. */
export const buildOwnerOf = (projectId: string): string => sha256(`builds of ${projectId}`);

export const gatewayMessage = z.discriminatedUnion("type", [
  // The first release has no flags here.
  z.object({
    type: z.literal("welcome"),
    countsOffers: z.boolean().optional(),
    wipesBuilds: z.boolean().optional(),
  }),
  offer.extend({ type: z.literal("offer") }),
  runtimeOffer,
  // Without an owner, it is for the builds of every project.
  z.object({ type: z.literal("wipeBuilds"), owner: z.string().optional() }),
  z.object({ type: z.literal("askVersions"), id: z.string() }),
]);
export type GatewayMessage = z.output<typeof gatewayMessage>;

/** A runner's answer to `askVersions`: by engine, a text that changes whenever its programs or tools do. */
export const versionsReply = z.object({
  id: z.string(),
  versions: z.record(z.string(), z.string().max(100)),
});

/** The Workers runtime answers the ping itself, without waking the Durable Object. */
export const KEEP_ALIVE = { ping: "ping", pong: "pong" };

/** The close code for a runner whose token no longer works. */
export const TOKEN_REFUSED = 4401;

export const claimed = z.object({
  leaseId: z.string(),
  plan: jobPlan,
  /** Each file's content is in base64. */
  files: z.array(z.object({ path: z.string(), content: z.string() })),
  /** Whether `finish` can bring artifacts along. The first release takes each only on its own. */
  finishTakesArtifacts: z.boolean().optional(),
  /** The stored form of waveforms that it reads. Without one, it takes only a VCD's start. */
  waveformFormat: z.int().optional(),
});

export const heartbeatReply = z.object({ cancel: z.boolean() });
