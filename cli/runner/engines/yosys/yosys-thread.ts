// The worker thread that runs Yosys. Each run gets a new instance and a new file system, both in memory:
// only the compiled code is kept from one to the next.
import { stripVTControlCharacters } from "node:util";
import { parentPort } from "node:worker_threads";
import { Exit, runYosys, type Tree } from "@yowasp/yosys";
import type { Finding } from "./netlist/checks.ts";
import { Capture, Printout } from "./printout.ts";

export interface YosysRequest {
  script: string;
  files: Map<string, Uint8Array | string>;
  /** The files to send back, from the root folder. */
  outputs: string[];
}

export interface YosysResult {
  /** `crashed` is a trap, such as running out of memory or stack. */
  ending: "finished" | "failed" | "crashed";
  /** The error that stopped it. */
  log: string;
  stdout: Uint8Array;
  outputs: Map<string, Uint8Array>;
  /** Undefined unless the script printed a whole netlist. */
  findings?: Finding[];
}

async function run({ script, files, outputs }: YosysRequest): Promise<YosysResult> {
  const [stdout, stderr] = [new Printout(), new Capture()];
  const ended = (ending: YosysResult["ending"], tree: Tree | undefined): YosysResult => {
    const written = outputs.flatMap((name) => {
      const content = tree?.[name];
      return content instanceof Uint8Array ? [[name, content] as const] : [];
    });
    const log = stripVTControlCharacters(stderr.bytes().toString());
    return { ending, log, stdout: stdout.rest.bytes(), outputs: new Map(written), findings: stdout.findings };
  };
  try {
    const options = {
      stdout: stdout.write,
      stderr: stderr.write,
      decodeASCII: false,
      fetchProgress: () => {},
    };
    return ended("finished", await runYosys(["-Q", "-T", "-p", script], treeOf(files), options));
  } catch (error) {
    return error instanceof Exit ? ended("failed", error.files) : ended("crashed", undefined);
  }
}

function treeOf(files: YosysRequest["files"]): Tree {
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

parentPort?.on(
  "message",
  (request: YosysRequest) => void run(request).then((ran) => parentPort?.postMessage(ran)),
);
