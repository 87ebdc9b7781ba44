// Real bare repositories, behind the real `git http-backend`.
import { spawn } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { env } from "../git-program.ts";
import { runSync } from "../shell.ts";

const AUTHOR = {
  GIT_AUTHOR_NAME: "Remote",
  GIT_AUTHOR_EMAIL: "remote@example.com",
  GIT_COMMITTER_NAME: "Remote",
  GIT_COMMITTER_EMAIL: "remote@example.com",
};

function run(args, input) {
  const { status, stdout, stderr } = runSync(["git", ...args], { input, variables: AUTHOR });
  if (status !== 0) throw new Error(`git ${args.join(" ")}: ${String(stderr)}`);
  return String(stdout).trim();
}

/** It is made on disk when it is first used, since a listing needs hundreds that never are. */
export function bareRepository(root, fullName) {
  const path = join(root, `${fullName}.git`);

  function git(args, input) {
    if (!existsSync(path)) {
      run(["init", "--bare", "--initial-branch=main", path]);
      run(["-C", path, "config", "receive.fsckObjects", "true"]);
    }
    return run(["-C", path, ...args], input);
  }

  const tip = (branch = "main") =>
    git(["for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`]) || null;

  return {
    path,
    git,
    tip,
    has: (commit) => git(["cat-file", "--batch-check"], commit).includes(" commit "),
    /** The commit statuses that were posted, oldest first. */
    statuses: [],
    /** Its pull or merge requests, oldest first. A test may set one's `state` to `closed` or `merged`. */
    pullRequests: [],
    /** Commits files on top of a branch. A file is its content, or `{ mode, content }`. */
    commit(files, branch = "main") {
      const parent = tip(branch);
      const data = (content) => [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
      const stream = [
        `commit refs/heads/${branch}\ncommitter Remote <remote@example.com> 1700000000 +0000\n`,
        ...data(`Change ${Object.keys(files)[0]}\n`),
        parent ? `from ${parent}\n` : "",
        ...Object.entries(files).flatMap(([name, file]) => [
          `M ${file.mode ?? "100644"} inline ${name}\n`,
          ...data(file.content ?? file),
        ]),
      ];
      git(["fast-import", "--quiet"], Buffer.concat(stream.map((part) => Buffer.from(part))));
      return tip(branch);
    },
    /** Makes `main` a commit whose tree holds a folder of any name, even one that Git would refuse. */
    commitFolderNamed(name) {
      const write = (type, bytes) => git(["hash-object", "-w", "--literally", "--stdin", "-t", type], bytes);
      const entry = (mode, entryName, id) =>
        Buffer.concat([Buffer.from(`${mode} ${entryName}\0`), Buffer.from(id, "hex")]);
      const folder = write("tree", entry("100644", "config", write("blob", "text\n")));
      const commit = git(["commit-tree", "-m", "Odd", write("tree", entry("40000", name, folder))]);
      git(["update-ref", "refs/heads/main", commit]);
    },
    /** While the hook waits, Git sends a keep-alive each second to a client that has asked for side bands. */
    declinePushes(seconds = 0) {
      git(["config", "receive.keepAlive", "1"]);
      const script = `#!/bin/sh\nsleep ${seconds}\necho 'This branch is protected.' >&2\nexit 1\n`;
      writeFileSync(join(path, "hooks", "pre-receive"), script, { mode: 0o755 });
    },
  };
}

export async function serveGit(root, user, { url, method, headers, body }) {
  const backend = spawn("git", ["http-backend"], {
    stdio: ["pipe", "pipe", "ignore"],
    env: {
      ...env,
      ...AUTHOR,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: user,
      REQUEST_METHOD: method,
      PATH_INFO: url.pathname,
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: headers["content-type"],
      CONTENT_LENGTH: String(body.length),
      HTTP_CONTENT_ENCODING: headers["content-encoding"],
      HTTP_GIT_PROTOCOL: headers["git-protocol"],
    },
  });
  // The backend may refuse without reading its input.
  backend.stdin.on("error", () => {}).end(body);
  const output = await buffer(backend.stdout);
  const headEnd = output.indexOf("\r\n\r\n");
  const lines = output.toString("latin1", 0, headEnd).split("\r\n");
  const { Status = "200", ...fields } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status), headers: fields, body: output.subarray(headEnd + 4) };
}
