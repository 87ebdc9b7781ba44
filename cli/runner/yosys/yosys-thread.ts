// The worker thread that runs Yosys. Each run gets a new instance and a new file system, both in memory:
// only the compiled code is kept from one to the next.
import { stripVTControlCharacters } from "node:util";
import { parentPort } from "node:worker_threads";
import { Exit, runYosys, type Tree } from "@yowasp/yosys";
import { MAX_ARTIFACT_BYTES } from "../../../shared/jobs/plan.ts";

export interface Run {
  script: string;
  files: Map<string, Uint8Array | string>;
  /** The files to send back, from the root folder. */
  outputs: string[];
}

export interface Ran {
  /** `crashed` is a trap, such as running out of memory or stack. */
  ending: "finished" | "failed" | "crashed";
  /** Warnings and errors. */
  log: string;
  stdout: Uint8Array;
  outputs: Map<string, Uint8Array>;
}

/** Keeps the start of a stream. Long output goes to streams, since each write to a file copies all of it. */
class Capture {
  readonly #chunks: Uint8Array[] = [];
  /** One byte more than an artifact holds shows that it was cut. */
  #room = MAX_ARTIFACT_BYTES + 1;

  readonly write = (bytes: Uint8Array | null): void => {
    if (!bytes || this.#room === 0) return;
    const kept = bytes.slice(0, this.#room);
    this.#chunks.push(kept);
    this.#room -= kept.length;
  };

  bytes(): Buffer {
    return Buffer.concat(this.#chunks);
  }
}

async function run({ script, files, outputs }: Run): Promise<Ran> {
  const [stdout, stderr] = [new Capture(), new Capture()];
  const ended = (ending: Ran["ending"], tree: Tree | undefined): Ran => {
    const written = outputs.flatMap((name) => {
      const content = tree?.[name];
      return content instanceof Uint8Array ? [[name, content] as const] : [];
    });
    const log = stripVTControlCharacters(stderr.bytes().toString());
    return { ending, log, stdout: stdout.bytes(), outputs: new Map(written) };
  };
  try {
    const options = {
      stdout: stdout.write,
      stderr: stderr.write,
      decodeASCII: false,
      fetchProgress: () => {},
    };
    return ended("finished", await runYosys(["-Q", "-T", "-q", "-p", script], treeOf(files), options));
  } catch (error) {
    return error instanceof Exit ? ended("failed", error.files) : ended("crashed", undefined);
  }
}

function treeOf(files: Run["files"]): Tree {
  const root: Tree = {};
  const folders = new Map([["", root]]);
  for (const [path, content] of files) {
    const names = path.split("/");
    if (names.includes("__proto__")) continue;
    let [folder, at] = [root, ""];
    for (const name of names.slice(0, -1)) {
      at += `/${name}`;
      const inner = folders.get(at) ?? {};
      folders.set(at, inner);
      folder = folder[name] = inner;
    }
    folder[names.at(-1) ?? ""] = content;
  }
  return root;
}

parentPort?.on("message", (request: Run) => void run(request).then((ran) => parentPort?.postMessage(ran)));
