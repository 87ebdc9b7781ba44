// Runs the real program, with every folder of its own under one temporary home.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { createInterface } from "node:readline";
import { buffer, text } from "node:stream/consumers";
import { z } from "zod";
import { quickStart } from "../support/node-start.ts";

const PROGRAM = process.env.TESTED_PROGRAM ?? join(import.meta.dirname, "../../cli/bin.js");

const Ready = z.object({
  url: z.string(),
  token: z.string(),
  adminToken: z.string(),
  signInUrl: z.string(),
  projectId: z.string().nullable(),
  cloneUrl: z.string().nullish(),
});
const Reply = z.record(z.string(), z.unknown());

type Variables = Record<string, string>;
export type Files = Record<string, string | Uint8Array>;

export interface Outcome {
  status: number | null;
  bytes: Buffer;
  stdout: string;
  stderr: string;
  readonly json: Record<string, unknown>;
}

export class Home {
  readonly path: string;
  readonly #children = new Set<ChildProcess>();

  /** How `bondpad` is started. */
  command = [process.execPath, PROGRAM];

  constructor(parent = tmpdir()) {
    this.path = realpathSync(mkdtempSync(join(parent, "bondpad-cli-")));
  }

  /** Makes a folder in this home, or adds to it. */
  folder(name: string, files: Files = {}): string {
    const folder = join(this.path, name);
    mkdirSync(folder, { recursive: true });
    writeFiles(folder, files);
    return folder;
  }

  spawn(args: string[], env: Variables = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(?:BONDPAD_|npm_)/.test(name));
    const folders = {
      XDG_DATA_HOME: join(this.path, "data"),
      XDG_STATE_HOME: join(this.path, "state"),
      TMPDIR: this.path,
    };
    const [program, ...first] = this.command;
    const child = spawn(program, [...first, ...args], {
      cwd: this.path,
      env: { ...Object.fromEntries(inherited), ...quickStart(), ...folders, ...env },
    });
    this.#children.add(child);
    child.once("close", () => this.#children.delete(child));
    return child;
  }

  async run(
    args: string[],
    { env, input }: { env?: Variables; input?: string | Uint8Array } = {},
  ): Promise<Outcome> {
    const child = this.spawn(args, env);
    child.stdin.end(input);
    const [bytes, stderr] = await Promise.all([
      buffer(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    const stdout = bytes.toString();
    return {
      status: child.exitCode,
      bytes,
      stdout,
      stderr,
      get json() {
        if (!stdout) throw new Error(`The command printed no result:\n${stderr}`);
        return Reply.parse(JSON.parse(stdout));
      },
    };
  }

  async serve(args: string[] = [], env: Variables = {}) {
    const child = this.spawn(["serve", "--json", "--port", "0", ...args], env);
    const closed = once(child, "close");
    let log = "";
    child.stderr.on("data", (chunk) => (log += chunk));
    for await (const line of createInterface(child.stdout)) {
      const ready = Ready.safeParse(JSON.parse(line)).data;
      if (!ready) break;
      child.stdout.resume();
      return {
        ...ready,
        port: new URL(ready.url).port,
        pid: child.pid,
        log: () => log,
        call: (tool: string, body: object = {}) =>
          post(`${ready.url}/api/${tool.replaceAll(".", "/")}`, ready.token, body),
        admin: (route: string, body: object = {}) =>
          post(`${ready.url}/admin/${route}`, ready.adminToken, body),
        async stop(signal: NodeJS.Signals = "SIGTERM") {
          child.kill(signal);
          await closed;
          return child.exitCode;
        },
      };
    }
    await closed;
    throw new Error(`serve did not start:\n${log}`);
  }

  async remove(): Promise<void> {
    await Promise.all([...this.#children].map((child) => (child.kill(), once(child, "close"))));
    rmSync(this.path, { recursive: true, force: true });
  }
}

export type Server = Awaited<ReturnType<Home["serve"]>>;

async function post(url: string, token: string, body: object) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${url}: ${await response.text()}`);
  return Reply.parse(await response.json());
}

export function writeFiles(folder: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** A folder's files as text that keeps every byte, with links and executables marked. */
export function snapshot(root: string, folder = root): Record<string, string> {
  const files: Record<string, string> = {};
  for (const name of readdirSync(folder)) {
    const location = join(folder, name);
    const stats = lstatSync(location);
    const path = relative(root, location);
    if (stats.isDirectory()) Object.assign(files, snapshot(root, location));
    else if (stats.isSymbolicLink()) files[path] = `link to ${readlinkSync(location)}`;
    else files[path] = (stats.mode & 0o100 ? "executable " : "") + readFileSync(location, "latin1");
  }
  return files;
}

export function numberedFiles(amount: number): Files {
  return Object.fromEntries(
    Array.from({ length: amount }, (_, n) => [`rtl/${n % 7}/m${n}.sv`, `module m${n};`]),
  );
}
