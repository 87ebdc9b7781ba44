// Repositories with a history that looks like a design's, the same on every run.
import { execFileSync } from "node:child_process";
import { createCipheriv } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gitIn } from "./programs.ts";
import { rtlPath, rtlText } from "./rtl.ts";

/** Bytes that do not compress, like a picture's or a PDF's. */
export const noise = (seed, length) =>
  createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.from(`${seed}`.padEnd(16))).update(
    Buffer.alloc(length),
  );

/** Each of `commits` lists pairs of a path and its content. Packed as a clone would be. */
export async function writeHistory(folder, commits) {
  mkdirSync(folder);
  const git = gitIn(folder);
  await git("init", "--quiet", "--initial-branch=main");
  const data = (content) => [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
  const parts = commits.flatMap((files, at) => [
    `commit refs/heads/main\ncommitter Bench <bench@example.com> ${1_700_000_000 + at} +0000\n`,
    ...data(`Change ${at}\n\n${rtlText(at, 200)}`),
    ...files.flatMap(([path, content]) => [`M 100644 inline ${path}\n`, ...data(content)]),
  ]);
  execFileSync("git", ["-c", "core.compression=1", "fast-import", "--quiet", "--depth=0"], {
    cwd: folder,
    input: Buffer.concat(parts.map((part) => Buffer.from(part))),
  });
  // Looking for deltas among pictures is slow, and finds none.
  writeFileSync(join(folder, ".git/info/attributes"), "*.png -delta\n");
  await git("repack", "-adFq");
  return git;
}

/** 2,000 sources, of which each later commit edits three. Every 50th adds a picture. */
export function designCommits(count, pictureBytes) {
  const texts = Array.from({ length: 2000 }, (_, index) => rtlText(index, 2 ** (10 + (index % 6))));
  const first = texts.map((text, index) => [rtlPath(index), text]);
  const later = Array.from({ length: count - 1 }, (_, at) => {
    const edits = [0, 1, 2].map((turn) => {
      const index = (at * 7919 + turn * 9) % texts.length;
      const cut = (at * 131) % texts[index].length;
      texts[index] = texts[index].slice(0, cut) + rtlText(3 * at + turn, 400) + texts[index].slice(cut + 200);
      return [rtlPath(index), texts[index]];
    });
    return at % 50 === 0 ? [...edits, [`doc/figure_${at}.png`, noise(at, pictureBytes)]] : edits;
  });
  return [first, ...later];
}
