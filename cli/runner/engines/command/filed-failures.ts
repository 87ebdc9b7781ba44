// Failures that a command wrote to a file and did not print, as in `vvp tb > tb.log && echo PASS`.
import { MiB } from "../../../../shared/base/limits.ts";
import { clip, decodeLeniently } from "../../../../shared/base/text.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { Job } from "../common/engine.ts";
import { CommandLog } from "./command-log.ts";
import { PROJECT, START } from "./copy.ts";
import { readJUnit } from "./junit.ts";

const MAX_FILES = 20;
const MAX_BYTES = 2 * MiB;
/** Only a verdict in capitals makes a log worth reading, since a compiler's log mentions errors of all kinds. */
const SEARCH = String.raw`find . -type f -newer ../${START} \( \
  -name '*.xml' -exec grep -lZE '<(failure|error)\b' {} + -o \
  -name '*.log' -exec grep -lZE '\bFAIL(ED|URE)?\b($|[^=])' {} + \) 2>/dev/null`;

/** The first such failure, as a clause. */
export async function filedFailure(sandbox: Sandbox, job: Job): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  const onOutput = (chunk: Buffer) => chunks.push(chunk);
  await sandbox.run(["sh", "-c", SEARCH], { seconds: 30, folder: PROJECT, onOutput });
  const paths = Buffer.concat(chunks).toString().split("\0").slice(0, -1).toSorted();
  for (const path of paths.slice(0, MAX_FILES)) {
    const bytes = await sandbox.read(`${PROJECT}/${path}`, MAX_BYTES);
    const said = bytes && (path.endsWith(".xml") ? failedCase(bytes) : failedLine(bytes, job, sandbox.root));
    if (said) return `${clip(path.slice("./".length), 200)} ${said}`;
  }
  return undefined;
}

function failedCase(bytes: Buffer): string | undefined {
  const cases = readJUnit(bytes);
  const failed = typeof cases === "string" ? undefined : cases.find(({ outcome }) => outcome === "failed");
  return failed && `has the failed case ${clip(failed.name, 200)}`;
}

function failedLine(bytes: Buffer, job: Job, root: string): string | undefined {
  const output = new CommandLog({ ...job, plan: { ...job.plan, expect: undefined } }, root);
  for (const line of decodeLeniently(bytes).split(/\r?\n/)) output.read(line);
  const { cocotbFailure, judge } = output;
  const line = cocotbFailure === undefined ? judge.failure : `"${clip(cocotbFailure, 300)}"`;
  return line && `says ${line}`;
}
