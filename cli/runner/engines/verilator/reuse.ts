// Whether a kept build is the one that a job would make. Its key covers the options and the sources. Any
// other file, such as an include with an unusual ending, counts only if Verilator has read one of its name.
import { posix } from "node:path";
import { sha256 } from "../../../../shared/base/hash.ts";
import { isRtlFile } from "../../../../shared/sources/source-text.ts";
import type { SandboxEntry } from "../../sandbox/sandbox.ts";
import { type Build, MAX_BUILD_BYTES } from "../common/kept-builds.ts";
import type { JobLayout } from "../simulators/layout.ts";
import type { SimulatorRun } from "../simulators/run.ts";
import { PROGRAM } from "./makefile.ts";

const FILES_READ = "build/Vsim__verFiles.dat";
/** Verilator may write any other name with escapes, so that it cannot be looked up. */
const PLAIN_NAME = /^[\w.-]+$/;

function hashOf(layout: JobLayout, counts: (entry: SandboxEntry) => boolean): string {
  const entries = layout.entries
    .filter((entry) => (entry.bytes ?? entry.link) !== undefined && counts(entry))
    .map(({ path, bytes, link }) => JSON.stringify([path, bytes && sha256(bytes), link]));
  return sha256(entries.sort().join("\n"));
}

export function keyOf(settings: unknown[], layout: JobLayout): string {
  const sources = hashOf(layout, ({ path, link }) => link !== undefined || isRtlFile(path));
  return sha256(JSON.stringify([settings, sources]));
}

/** A file in any folder counts, since one that was added could now be found first. */
function hashOfFilesRead(filesRead: string, layout: JobLayout): string {
  return hashOf(layout, ({ path }) => {
    const name = posix.basename(path);
    return !PLAIN_NAME.test(name) || filesRead.includes(name);
  });
}

export const isUpToDate = ({ filesRead, filesHash }: Build, layout: JobLayout): boolean =>
  filesHash === hashOfFilesRead(filesRead, layout);

/** The build in a sandbox, or undefined if it is too large to keep. */
export async function takeBuild({ sandbox, layout, buildOutput }: SimulatorRun): Promise<Build | undefined> {
  const program = await sandbox.read(PROGRAM, MAX_BUILD_BYTES + 1);
  const record = await sandbox.read(FILES_READ, MAX_BUILD_BYTES + 1);
  if (!buildOutput || !program || !record || program.length + record.length > MAX_BUILD_BYTES)
    return undefined;
  const filesRead = layout.restore(record.toString());
  return { program, output: buildOutput, filesRead, filesHash: hashOfFilesRead(filesRead, layout) };
}
