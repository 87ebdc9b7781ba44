// What a runner does to the job that it holds. Each passes the NDA guard, like the tool that began the job.
import { Buffer } from "node:buffer";
import { z } from "zod";
import { sha256Field, uuid } from "../../shared/base/fields.ts";
import type { JsonObject } from "../../shared/base/json.ts";
import { SECOND } from "../../shared/base/limits.ts";
import type { Action, ArgumentsOf, Behaviour } from "../../shared/call/action.ts";
import { Arguments } from "../../shared/call/validation.ts";
import type { PortableContext } from "../../shared/edge/actions/portable.ts";
import { endingFor } from "../../shared/jobs/outcome.ts";
import { verdict } from "../../shared/jobs/protocol/plan.ts";
import { JOIN_RUNTIME } from "../../shared/runtime/protocol.ts";
import { FORMAT } from "../../shared/waves/stored-form.ts";

const HEARTBEAT_WAIT = 5 * SECOND;

function defineRunnerAction<Input extends z.ZodRawShape>(
  action: { name: string; effect: "read" | "additive"; input: Input } & Behaviour<
    ArgumentsOf<Input>,
    JsonObject,
    void,
    PortableContext
  >,
): Action<PortableContext> {
  const fields = new Arguments({ projectId: uuid, ...action.input });
  return {
    ...action,
    home: "workspace",
    role: "member",
    doors: ["runner"],
    opensWith: "jobs.submit",
    needsNoReview: true,
    arguments: fields,
  };
}

const lease = { ticket: sha256Field, leaseId: uuid };

const claim = defineRunnerAction({
  name: "runner.claim",
  effect: "additive",
  input: { ticket: sha256Field },
  run: ({ ticket }, { workspace }) => ({
    ...workspace.leases.claim(ticket),
    finishTakesArtifacts: true,
    waveformFormat: FORMAT,
  }),
});

/** The reply is held back until there is news, so that a runner hears of a cancellation at once. */
const heartbeat = defineRunnerAction({
  name: "runner.heartbeat",
  effect: "read",
  input: lease,
  prepare(held, { workspace: { jobs, leases } }) {
    leases.renew(held);
    return jobs.changes.until(() => leases.held(held).cancellationRequested === 1, HEARTBEAT_WAIT);
  },
  run: (held, { workspace }) => ({ cancel: workspace.leases.held(held).cancellationRequested === 1 }),
});

const artifact = z.object({
  name: z.string().regex(/^[\w.-]{1,64}$/),
  content: z.string(),
  truncated: z.boolean(),
  /** For an indexed waveform, of which `content` is the part with this number. */
  lastPart: z.int().min(0).optional(),
});

const addWaveformPart = defineRunnerAction({
  name: "runner.waveform",
  effect: "additive",
  input: { ...lease, name: artifact.shape.name, content: z.string(), part: z.int().min(0) },
  run({ name, content, part, ...held }, { workspace: { leases, artifacts } }) {
    artifacts.waveforms.addPart(leases.held(held), name, part, Buffer.from(content, "base64"));
    return {};
  },
});

const addArtifact = defineRunnerAction({
  name: "runner.artifact",
  effect: "additive",
  input: { ...lease, ...artifact.shape },
  run({ name, content, truncated, lastPart, ...held }, { workspace: { leases, artifacts } }) {
    artifacts.add(leases.held(held), name, Buffer.from(content, "base64"), truncated, lastPart);
    return {};
  },
});

const finish = defineRunnerAction({
  name: "runner.finish",
  effect: "additive",
  // The pipes hide these from argument repair, which would take their empty strings for missing values.
  input: {
    ...lease,
    verdict: z.unknown().pipe(verdict),
    artifacts: z.unknown().pipe(z.array(artifact)).optional(),
  },
  run(
    { verdict: found, artifacts: enclosed = [], ...held },
    { workspace: { leases, artifacts, results, jobs } },
  ) {
    const job = leases.held(held);
    for (const { name, content, truncated, lastPart } of enclosed)
      artifacts.add(job, name, Buffer.from(content, "base64"), truncated, lastPart);
    const { plan, notes } = leases.planOf(job);
    results.save(job, found, notes);
    jobs.end(job, endingFor(found, plan));
    if (artifacts.list(job).length > 0) artifacts.makeRoomFor(job);
    return {};
  },
});

/** For a job that was cancelled, or a runner that is shutting down. */
const release = defineRunnerAction({
  name: "runner.release",
  effect: "additive",
  input: lease,
  run(held, { workspace: { leases } }) {
    leases.giveUp(leases.held(held));
    return {};
  },
});

/** Admits the WebSocket of a runner that was offered the project's runtime. */
export const joinRuntime = defineRunnerAction({
  name: JOIN_RUNTIME,
  effect: "read",
  input: { leaseId: uuid },
  run: () => ({}),
});

export const runnerActions = [claim, heartbeat, addArtifact, addWaveformPart, finish, release];
