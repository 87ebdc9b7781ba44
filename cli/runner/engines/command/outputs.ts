// What a command leaves in its copy of the project: JUnit files, and the files to keep.
import { basename } from "node:path/posix";
import { anyPathMatcher, globMatcher } from "../../../../shared/base/glob.ts";
import { formatBytes, MiB } from "../../../../shared/base/limits.ts";
import { clip, isBinary } from "../../../../shared/base/text.ts";
import { MAX_ARTIFACT_BYTES, MAX_ARTIFACTS, type Skip } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping, someOf } from "../../../../shared/jobs/protocol/skipped.ts";
import { MAX_STORED_BYTES } from "../../../../shared/waves/stored-form.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { Artifact } from "../common/engine.ts";
import { cutArtifact } from "../common/log.ts";
import { WaveformCollector } from "../common/waveform.ts";
import { PROJECT, START } from "./copy.ts";
import { readJUnit, type TestCase } from "./junit.ts";

export const LOG_NAME = "command.log";
const LOG_NAMES = [LOG_NAME, `${LOG_NAME}.gz`];
const MAX_RESULT_FILES = 1000;
const MAX_RESULT_BYTES = 32 * MiB;
const MAX_KEPT_FILES = MAX_ARTIFACTS - LOG_NAMES.length;
const MAX_KEPT_BYTES = 32 * MiB;
const MAX_NAME_LENGTH = 64;

export interface Results {
  cases: TestCase[];
  /** Why these results cannot make a pass, as a clause. */
  problem?: string;
}

/** The plain files that the command wrote. A committed file that it left alone is none of its output. */
export async function writtenFiles(sandbox: Sandbox): Promise<string[]> {
  const chunks: Buffer[] = [];
  const script = `find . -type f -newer ../${START} -printf '%P\\0' 2>/dev/null`;
  const onOutput = (chunk: Buffer) => chunks.push(chunk);
  await sandbox.run(["sh", "-c", script], { seconds: 30, folder: PROJECT, onOutput });
  return Buffer.concat(chunks).toString().split("\0").slice(0, -1).toSorted();
}

export async function readResults(sandbox: Sandbox, written: string[], glob: string): Promise<Results> {
  const paths = written.filter(globMatcher(glob));
  if (paths.length === 0) return { cases: [], problem: `the command wrote no JUnit file ${clip(glob, 200)}` };
  const tooMany = `the JUnit files exceed the limit of ${MAX_RESULT_FILES} files or ${formatBytes(MAX_RESULT_BYTES)}`;
  const files: TestCase[][] = [];
  let problem = paths.length > MAX_RESULT_FILES ? tooMany : undefined;
  let room = MAX_RESULT_BYTES;
  for (const path of paths.slice(0, MAX_RESULT_FILES)) {
    const bytes = await sandbox.read(`${PROJECT}/${path}`, room + 1);
    if ((room -= bytes?.length ?? 0) < 0) return { cases: files.flat(), problem: tooMany };
    const read = bytes ? readJUnit(bytes) : "cannot be read";
    const fault = typeof read === "string" ? read : whyNothingRan(read);
    if (fault) problem ??= `the JUnit file ${clip(path, 200)} ${fault}`;
    if (typeof read !== "string") files.push(read);
  }
  return { cases: files.flat(), problem };
}

function whyNothingRan(cases: TestCase[]): string | undefined {
  if (cases.length === 0) return "has no test case";
  return cases.every(({ outcome }) => outcome === "skipped") ? "has only skipped cases" : undefined;
}

export async function keepFiles(sandbox: Sandbox, written: string[], globs: string[]) {
  const isWaveform = (path: string) => path.endsWith(".vcd");
  const paths = written.filter(anyPathMatcher(globs)).toSorted((a, b) => +isWaveform(b) - +isWaveform(a));
  const artifacts: Artifact[] = [];
  const left: string[] = [];
  let [room, waveformRoom] = [MAX_KEPT_BYTES, MAX_STORED_BYTES];
  for (const [index, path] of paths.entries()) {
    const taken = [...LOG_NAMES, ...artifacts.map(({ name }) => name)];
    const [file, name] = [`${PROJECT}/${path}`, nameFor(path, paths.slice(0, MAX_KEPT_FILES), taken)];
    if (index < MAX_KEPT_FILES && isWaveform(path) && waveformRoom > 0) {
      const collector = new WaveformCollector(sandbox, { maxStoredBytes: waveformRoom });
      const waveform = await collector.finish(file, name, false);
      if (waveform?.indexed) {
        artifacts.push(waveform);
        waveformRoom -= waveform.indexed.byteLength;
        // An earlier gateway gets its start instead, and that is held until then.
        if ((room -= waveform.bytes.length) < MAX_ARTIFACT_BYTES) waveformRoom = 0;
        continue;
      }
    }
    const bytes = index < MAX_KEPT_FILES && (await sandbox.read(file, MAX_ARTIFACT_BYTES + 1));
    const artifact = bytes && cutArtifact(name, bytes);
    // The start of a text is of use, and the start of a binary file is not.
    if (artifact && artifact.bytes.length <= room && !(artifact.truncated && isBinary(artifact.bytes))) {
      artifacts.push(artifact);
      room -= artifact.bytes.length;
    } else left.push(path);
  }

  const skipped: Skip[] = [];
  const limits = `A job keeps ${MAX_KEPT_FILES} files, of ${formatBytes(MAX_ARTIFACT_BYTES)} each and ${formatBytes(MAX_KEPT_BYTES)} in all. Name fewer or smaller ones in the target's artifacts.`;
  if (left.length > 0) skipped.push(skipping(`keeping ${someOf(left)}`, limits));
  const unmatched = globs.filter((glob) => !paths.some(anyPathMatcher([glob])));
  const why = "The command wrote no such file. The globs in a target's artifacts go from the project's root.";
  if (unmatched.length > 0) skipped.push(skipping(`keeping ${someOf(unmatched)}`, why));
  return { artifacts, skipped };
}

/** A file's own name, or its whole path where two share that. The end is kept, for it tells the format. */
function nameFor(path: string, paths: string[], taken: string[]): string {
  const isShared = paths.some((other) => other !== path && basename(other) === basename(path));
  const name = (isShared ? path : basename(path)).replaceAll(/[^\w.-]/g, "_");
  for (let number = 1; ; number++) {
    const prefix = number === 1 ? "" : `${number}-`;
    const candidate = prefix + name.slice(prefix.length - MAX_NAME_LENGTH);
    if (!taken.includes(candidate)) return candidate;
  }
}
