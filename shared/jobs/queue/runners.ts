import { z } from "zod";
import { isAdmin } from "../../access/accounts.ts";
import type { Connection, Connections } from "../../access/connections.ts";
import type { Projects } from "../../access/projects.ts";
import { parseJson } from "../../base/json.ts";
import { KiB, SECOND } from "../../base/limits.ts";
import type { ProjectSources } from "../../providers/project-sources.ts";
import type { Timers } from "../../storage/timers.ts";
import {
  buildOwnerOf,
  type GatewayMessage,
  KEEP_ALIVE,
  TOKEN_REFUSED,
  versionsReply,
} from "../protocol/messages.ts";
import { pairOf, type Presence, presence } from "../protocol/presence.ts";
import type { Ledger } from "./ledger.ts";

/** A runner that has not claimed its offer by then is taken to be gone. */
const OFFER_LIFE = 5 * SECOND;
const ANSWER_TIME = 5 * SECOND;
const MAX_PRESENCE_LENGTH = 16 * KiB;

/** What a socket carries beside its runner's presence. */
const offerCount = z.object({ offersSent: z.int() });
const offersSentOn = (socket: HibernatableSocket) =>
  offerCount.safeParse(socket.deserializeAttachment()).data?.offersSent ?? 0;

/** The share of a runner's slots that its jobs take, with the offers that it has yet to hear of. */
function usageOf({ idle, load }: Presence, offersSent: number): number {
  return load ? (load.jobs + offersSent - load.offersHeard) / load.slots : Number(!idle);
}

export type RunnerSockets = Pick<DurableObjectState, "getWebSockets" | "getTags">;

interface Parts {
  sockets: RunnerSockets;
  timers: Pick<Timers<"dispatchJobs">, "schedule">;
  connections: Connections;
  ledger: Ledger;
  projects: Projects;
  sources: ProjectSources;
}

/** The runners that are connected, and which job goes to which. A socket carries its runner's state, so the object can hibernate. */
export class Runners {
  readonly #parts: Parts;
  readonly #questions = new Map<string, (versions: Record<string, string>) => void>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Closes the socket of any runner whose token has stopped working. */
  connected() {
    const { sockets } = this.#parts;
    return sockets.getWebSockets().flatMap((socket) => {
      if (socket.readyState !== WebSocket.OPEN) return [];
      const runner = this.working(sockets.getTags(socket)[0] ?? "");
      if (!runner) {
        socket.close(TOKEN_REFUSED, "This runner's token no longer works.");
        return [];
      }
      const state = presence.safeParse(socket.deserializeAttachment()).data;
      return state ? [{ socket, runner, ...state, idle: usageOf(state, offersSentOn(socket)) < 1 }] : [];
    });
  }

  /** A runner whose token still works. */
  working(runnerId: string): Connection | undefined {
    const runner = this.#parts.connections.withId(runnerId);
    return runner && !runner.stale && (runner.expiresAt ?? Infinity) > Date.now() ? runner : undefined;
  }

  hear(socket: HibernatableSocket, message: string | ArrayBuffer): void {
    const sent =
      typeof message === "string" &&
      message.length < MAX_PRESENCE_LENGTH &&
      parseJson(message, "A runner's message");
    const reply = versionsReply.safeParse(sent).data;
    if (reply) return this.#questions.get(reply.id)?.(reply.versions);
    const state = presence.safeParse(sent);
    if (!state.success) return socket.close(1003, "This is no message of a runner. Upgrade the runner.");
    const isFirst = socket.deserializeAttachment() === null;
    socket.serializeAttachment({ ...state.data, offersSent: offersSentOn(socket) });
    if (isFirst) sendToRunner(socket, { type: "welcome", countsOffers: true, wipesBuilds: true });
    this.dispatch();
  }

  /** Undefined if the runner does not answer in time. */
  async askVersions(socket: HibernatableSocket): Promise<Record<string, string> | undefined> {
    const id = crypto.randomUUID();
    const { promise, resolve } = Promise.withResolvers<Record<string, string> | undefined>();
    const timer = setTimeout(() => resolve(undefined), ANSWER_TIME);
    this.#questions.set(id, resolve);
    sendToRunner(socket, { type: "askVersions", id });
    const versions = await promise;
    clearTimeout(timer);
    this.#questions.delete(id);
    return versions;
  }

  /** The pool serves projects in the mode `cloud`. A project in the mode `local` has only its owners' own runners. */
  mayServe({ kind, user }: Connection, projectId: string): boolean {
    const project = this.#parts.projects.asSeenBy(user.userId, projectId);
    if (project?.state !== "active") return false;
    return this.usesOwnRunners(projectId)
      ? kind === "runner" && project.role === "owner"
      : kind === "pool-runner" && isAdmin(user);
  }

  usesOwnRunners(projectId: string): boolean {
    return this.#parts.sources.get(projectId).executionMode === "local";
  }

  serving(projectId: string) {
    return this.connected().filter(({ runner }) => this.mayServe(runner, projectId));
  }

  /**
   * Tells every runner, since one that no longer serves the project may have done so before. A runner that
   * this does not reach has lost its connection, and wipes everything for that.
   */
  wipeBuilds(projectId?: string): void {
    const owner = projectId === undefined ? undefined : buildOwnerOf(projectId);
    for (const { socket } of this.connected()) sendToRunner(socket, { type: "wipeBuilds", owner });
  }

  /** Fills every free slot. The runner that is least busy always comes next, so all share the work. */
  dispatch(): void {
    const { ledger, timers } = this.#parts;
    const queued = ledger.queued();
    if (queued.length === 0) return;
    const waiting = new Set(queued.filter(({ offeredAt }) => (offeredAt ?? 0) <= Date.now() - OFFER_LIFE));
    const links = new Set(
      this.connected().map(({ socket, runner, ...state }) => ({
        socket,
        runner,
        state,
        sent: offersSentOn(socket),
      })),
    );
    while (waiting.size > 0) {
      const [link] = [...links].sort((a, b) => usageOf(a.state, a.sent) - usageOf(b.state, b.sent));
      if (!link || usageOf(link.state, link.sent) >= 1) break;
      const { socket, runner, state } = link;
      const job = waiting
        .values()
        .find(
          ({ operation, engine, projectId }) =>
            state.runs.includes(pairOf(operation, engine)) && this.mayServe(runner, projectId),
        );
      if (!job) {
        links.delete(link);
        continue;
      }
      waiting.delete(job);
      ledger.offerTo(runner.id, job.ticket);
      state.idle = false;
      socket.serializeAttachment({ ...state, offersSent: ++link.sent });
      sendToRunner(socket, { type: "offer", projectId: job.projectId, ticket: job.ticket });
    }
    timers.schedule("dispatchJobs", Date.now() + OFFER_LIFE);
  }
}

export function acceptRunner(state: DurableObjectState, runner: Connection): Response {
  const { 0: theirs, 1: ours } = new WebSocketPair();
  state.setWebSocketAutoResponse(new WebSocketRequestResponsePair(KEEP_ALIVE.ping, KEEP_ALIVE.pong));
  state.acceptWebSocket(ours, [runner.id]);
  const upgrade = { status: 101, webSocket: theirs };
  return new Response(null, upgrade);
}

export const sendToRunner = (socket: HibernatableSocket, message: GatewayMessage) =>
  socket.send(JSON.stringify(message));
