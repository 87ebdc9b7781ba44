import assert from "node:assert/strict";
import { sha256 } from "../../../shared/base/hash.ts";
import { KiB, MiB } from "../../../shared/base/limits.ts";
import { refused, times, toolsOf } from "../support/heavy.ts";
import { noise } from "../support/history.ts";

export default async function search({ gateway, during }) {
  const letters = (seed) => Buffer.from(noise(seed, MiB).map((byte) => 97 + (byte & 1))).toString();
  const repeats = times(16, (at) => [`same/${at}.txt`, `${at} `.padEnd(MiB - KiB, "a")]);
  const place = await gateway.newProject();
  await gateway.save(place, [
    ...repeats,
    ["line.txt", letters(0)],
    ...times(3, (at) => [
      `lines/${at}.txt`,
      letters(at)
        .slice(KiB)
        .replaceAll(/.{15000}/g, "$&\n"),
    ]),
  ]);
  const { atManifest } = toolsOf(gateway, place);
  const find = (query, more) => atManifest("sources.search", { query, regex: true, ...more });

  const hard = "[ab]*a[ab]{20}[cd]";
  for (const [path, title] of [
    ["line.txt", "one line of 1 MiB"],
    ["lines", "3 MiB of lines"],
  ]) {
    const { matches } = await during(`search, a hard expression on ${title}`, () =>
      find(hard, { paths: [path] }),
    );
    assert.deepEqual(matches, []);
  }
  await during("search, an expression too large to compile", () =>
    refused(find(`(?:${"ab".repeat(1500)}){1000}`), "COMPLEXITY_LIMIT_EXCEEDED"),
  );
  await during("search, 15 wide ranges in any case", () =>
    find("[B-\\x{1e900}]".repeat(15), {
      ignoreCase: true,
      wholeWord: true,
      paths: ["same/0.txt"],
      glob: "none",
    }),
  );

  const word = { query: "a".repeat(250), wholeWord: true };
  await during("search, a word within 16 MiB of itself", () =>
    atManifest("sources.search", { ...word, paths: ["same"] }),
  );
  const named = repeats.map(([path, text]) => ({ path, fileVersion: sha256(text) }));
  const replace = (request) => atManifest("sources.replace", { ...request, replacement: "b", files: named });
  await during("replace, the same", () => replace(word));
  const { receipts } = await during("replace, in 16 files of 1 MiB", () => replace({ query: " " }));
  assert.ok(receipts.every(({ status }) => status === "replaced"));
}
