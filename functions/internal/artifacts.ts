// An artifact's download, which for a waveform is the whole VCD. Every piece passes the call path, as a file's does.
import { z } from "zod";
import { uuid } from "../../shared/base/fields.ts";
import { MiB } from "../../shared/base/limits.ts";
import { streamOf } from "../../shared/base/streams.ts";
import { since } from "../../shared/call/guard.ts";
import type { CallSeries } from "../../shared/call/invoke.ts";
import { bytes, defineInternalAction } from "../../shared/edge/actions/internal.ts";
import { readsJobs } from "./access.ts";

/** A stored VCD's text is compressed in pieces of this size. */
const PIECE_BYTES = MiB;

// By default an internal action is open to viewers, who may not see jobs.
const access = { opensWith: "jobs.artifact", role: readsJobs.role };
const named = { jobId: uuid, name: z.string().max(200) };

export const openArtifact = defineInternalAction({
  name: "download.artifact",
  ...access,
  input: named,
  output: z.object({ ...named, byteLength: z.int(), since }),
  run: ({ jobId, name }, { workspace: { jobs, artifacts, guard } }) => ({
    jobId,
    name,
    byteLength: artifacts.file(jobs.get(jobId), name).byteLength,
    since: guard.read(),
  }),
});

export const nextOfArtifact = defineInternalAction({
  name: "download.artifact.next",
  ...access,
  input: { ...named, since, offset: z.int().min(0) },
  output: z.object({ bytes }),
  run({ jobId, name, offset, ...args }, { workspace: { jobs, artifacts, guard } }) {
    guard.checkUnchanged(args.since);
    return { bytes: artifacts.file(jobs.get(jobId), name).read(offset, offset + PIECE_BYTES) };
  },
});

/** A download that is stopped lacks bytes of its stated length. */
export async function artifactBody(series: CallSeries) {
  const { jobId, name, byteLength } = await series.first(openArtifact);
  async function* pieces() {
    for (let offset = 0; offset < byteLength; offset += PIECE_BYTES)
      yield (await series.next(nextOfArtifact, { jobId, name, offset })).bytes;
  }
  return { name, body: streamOf(pieces()).pipeThrough(new FixedLengthStream(byteLength)) };
}
