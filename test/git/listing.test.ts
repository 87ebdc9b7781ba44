import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { listBranches } from "../../shared/git/remote/listing.ts";
import { FLUSH, lines, malformed } from "../../shared/git/wire/pkt-line.ts";

function repository() {
  const cwd = mkdtempSync(join(tmpdir(), "listing-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const git = (args, { version = 0, input = "" } = {}) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args.split(" ")], {
      cwd,
      input,
      env: { PATH: process.env.PATH, GIT_PROTOCOL: `version=${version}` },
    });
  git("init -q -b main");
  return git;
}

async function* inPieces(bytes) {
  for (let at = 0; at < bytes.length; at += 7) yield bytes.subarray(at, at + 7);
}

const header = (service) => Buffer.concat([lines([`# service=git-${service}`]), FLUSH]);
const advertised = (git, service, version) =>
  git(`${service} --stateless-rpc --advertise-refs .`, { version });
const list = (service, reply, answer) =>
  listBranches(`git-${service}`, inPieces(reply), (command) => inPieces(answer(command)), malformed).then(
    ({ branches }) => branches,
  );

test.each([
  ["upload-pack", 0, true],
  ["upload-pack", 2, true],
  ["upload-pack", 2, false],
  ["receive-pack", 0, true],
])("Git's %s in version %i (header: %s) gives the branches alone", async (service, version, hasHeader) => {
  const git = repository();
  const reply = () =>
    Buffer.concat([...(hasHeader ? [header(service)] : []), advertised(git, service, version)]);
  const answer = (input) => git(`${service} --stateless-rpc .`, { version, input });
  expect(await list(service, reply(), answer)).toEqual(new Map());

  git("commit -q --allow-empty -m first");
  for (const command of ["branch größe/0000", "tag -a v1 -m v1", "update-ref refs/pull/1/head HEAD"])
    git(command);
  const head = git("rev-parse HEAD").toString().trim();
  expect(Object.fromEntries(await list(service, reply(), answer))).toEqual({
    main: head,
    "größe/0000": head,
  });

  const whole = reply();
  for (let end = 0; end < whole.length; end++)
    await expect(list(service, whole.subarray(0, end), answer)).rejects.toThrow("not Git's protocol");
});

test.each([
  ["a sign-in page", Buffer.from("<!doctype html><title>Sign in</title>0000")],
  ["a dumb server's list", Buffer.from(`${"a".repeat(40)}\trefs/heads/main\n`)],
  ["another service's reply", Buffer.concat([header("receive-pack"), FLUSH])],
  ["an error", Buffer.concat([header("upload-pack"), lines(["ERR access denied"]), FLUSH])],
  [
    "a SHA-256 ID",
    Buffer.concat([header("upload-pack"), lines([`${"a".repeat(64)} refs/heads/main\0`]), FLUSH]),
  ],
  ["an error for ls-refs", Buffer.concat([lines(["version 2", "ls-refs"]), FLUSH])],
])("%s is no listing", async (_, reply) => {
  const answer = () => Buffer.concat([lines(["ERR access denied"]), FLUSH]);
  await expect(list("upload-pack", reply, answer)).rejects.toThrow("not Git's protocol");
});
