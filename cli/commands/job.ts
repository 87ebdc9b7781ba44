// `check`, `sim` and `synth`: estimate, confirm, submit, wait and report. The exit status is the verdict.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline/promises";
import * as z from "zod/mini";
import { formatBytes } from "../../shared/base/limits.ts";
import { kindVerb } from "../../shared/jobs/kinds/index.ts";
import { CliError } from "../base/errors.ts";
import { count, type OutputOptions, printable, printJson, say } from "../base/terminal.ts";
import { authorize, findServer } from "../client/find-server.ts";
import { HttpClient } from "../client/http.ts";
import { findProject } from "../client/projects.ts";
import { renderJobResult, saveArtifacts, Skipped, wholeResult } from "../jobs/result.ts";

export interface JobOptions extends OutputOptions {
  project?: string;
  ref?: string;
  draft?: string;
  engine?: string;
  yes?: boolean;
  path?: string[];
  parameter?: string[];
  define?: string[];
  plusarg?: string[];
  out?: string;
  dump?: boolean;
  dumpScope?: string[];
  dumpFrom?: string;
  dumpTo?: string;
  against?: string;
  depth?: number;
  coverage?: boolean;
  device?: string;
}

const Estimate = z.object({
  estimateId: z.string(),
  top: z.string(),
  manifestVersion: z.string(),
  offers: z.array(z.object({ offerId: z.string(), engine: z.string(), credits: z.number() })),
  reason: z.optional(z.string()),
  policy: z.object({ id: z.string(), version: z.number(), text: z.string() }),
  sources: z.object({ files: z.number(), bytes: z.number() }),
  skipped: Skipped,
});

const Status = z.object({ state: z.string(), endedAt: z.optional(z.string()) });

export async function job(kind: string, top: string | undefined, options: JobOptions): Promise<void> {
  const server = findServer();
  const client = new HttpClient(authorize(server, "token"));
  const name = options.project ?? server.local?.projectId;
  if (!name) throw new CliError("Name a project with --project.");
  const { projectId, generation } = await findProject(client, name);
  const place = { projectId, generation };

  const request = {
    operation: kind,
    top,
    ref: options.ref,
    draft: options.draft,
    paths: options.path,
    parameters: pairs(options.parameter),
    defines: pairs(options.define),
    plusargs: options.plusarg,
    dump: dumpOf(options),
    against: options.against,
    depth: options.depth,
    coverage: options.coverage,
    device: options.device,
  };
  const estimate = await client.call("jobs.estimate", { ...place, ...request }, Estimate);
  const { offerId } = await confirmedOffer(kind, estimate, options);
  const { estimateId, manifestVersion, policy } = estimate;
  const submitted = { ...place, jobId: randomUUID() };
  const accepted = {
    estimateId,
    offerId,
    policyId: policy.id,
    policyVersion: policy.version,
    manifestVersion,
  };
  await client.call("jobs.submit", { ...submitted, ...accepted }, Status);

  await waitForEnd(client, submitted);
  const result = await wholeResult(client, submitted);
  if (options.out) await saveArtifacts(client, submitted, result, options.out);
  if (options.json) printJson(result);
  else process.stdout.write(renderJobResult(result));
  if (!result.outcome) say("This gateway is of an earlier release, which does not say what a job skipped.");
  process.exitCode = result.passed === null ? 2 : Number(!result.passed);
}

function dumpOf({ dump, dumpScope: scopes, dumpFrom: from, dumpTo: to }: JobOptions) {
  if ((scopes ?? from ?? to) === undefined) return dump === false ? false : undefined;
  if (dump === false)
    throw new CliError("--no-dump records nothing. Leave out either it or the other --dump options.");
  return { scopes, from, to };
}

/** `NAME` alone stands for `NAME=1`, as compilers have it. */
function pairs(given: string[] | undefined) {
  const entries = given?.map((pair) => {
    const [name = "", value = "1"] = pair.split(/=(.*)/s);
    return [name, value] as const;
  });
  return entries && Object.fromEntries(entries);
}

async function confirmedOffer(
  kind: string,
  { offers, reason, top, sources, policy, skipped = [] }: z.infer<typeof Estimate>,
  options: JobOptions,
) {
  const offer = offers.find(({ engine }) => engine === (options.engine ?? engine));
  if (!offer) {
    const offered = offers.map(({ engine }) => engine).join(", ");
    throw new CliError(printable(reason ?? `${options.engine} is not on offer. Choose from ${offered}.`));
  }
  say(
    `To ${kindVerb(kind)} ${printable(top)} (${count(sources.files, "file")}, ${formatBytes(sources.bytes)}) with ${offer.engine} costs ${count(offer.credits, "credit")}.`,
  );
  if (options.yes) return offer;

  for (const { what, why } of skipped) say(printable(`It would skip ${what}: ${why}`));
  say(printable(policy.text));
  if (!process.stdin.isTTY)
    throw new CliError("Nothing was submitted. Add --yes to accept the cost and the policy.");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal
    .question("Submit it? [y/N] ")
    .catch(() => "")
    .finally(() => terminal.close());
  if (!/^y/i.test(answer)) throw new CliError("Nothing was submitted.");
  return offer;
}

async function waitForEnd(client: HttpClient, submitted: { jobId: string }): Promise<void> {
  for (let waitSeconds = 5, shown = ""; ; waitSeconds = 25) {
    const { state, endedAt } = await client.call("jobs.status", { ...submitted, waitSeconds }, Status);
    if (endedAt) return;
    if (state !== shown) say(`Job ${submitted.jobId} is ${(shown = state)}…`);
  }
}
