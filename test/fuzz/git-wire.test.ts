// Packets, requests and packs, as bytes.
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { NO_OBJECT, OBJECT_TYPES } from "../../shared/git/objects/formats.ts";
import {
  applyDelta,
  inflate,
  PACK_HEADER_BYTES,
  packEntry,
  readEntryHeader,
} from "../../shared/git/wire/pack.ts";
import { FLUSH, lines, packet, PacketReader } from "../../shared/git/wire/pkt-line.ts";
import { newProject } from "../support/gateway.ts";
import { newCheckout, pushedInto, stateOf } from "../support/git.ts";
import { fuzz, mutantsOf, unlessRefused } from "./fuzz.ts";
import { bytesOf, sealed, send, textOf } from "./git-remote.ts";

const BYTES = ["\0", "\x01", "\x7f", "\x80", "\x90", "\xff"];
const WORDS = [
  "want",
  "have",
  "shallow",
  "deepen",
  "done",
  NO_OBJECT,
  "1",
  "0000",
  "0004",
  "ffff",
  "refs/heads/",
  "\0",
  "\n",
];

let pack, head;
beforeAll(() => {
  const source = newCheckout();
  for (let step = 1; step < 5; step++)
    head = source.commit({ "rtl/a.sv": `// ${step}\n${"wire a;\n".repeat(50 * step)}` });
  pack = source.attempt(
    ["pack-objects", "--revs", "--stdout", "--delta-base-offset"],
    "HEAD",
    "buffer",
  ).stdout;
});

test("packets come back, wherever the stream is split", async () => {
  const property = fc.asyncProperty(
    fc.array(fc.uint8Array()),
    fc.uint8Array(),
    fc.array(fc.nat(9)),
    async (payloads, rest, sizes) => {
      let left = Buffer.concat([...payloads.map((payload) => packet(payload)), FLUSH, rest]);
      const parts = sizes.map((size) => {
        const part = left.subarray(0, size);
        left = left.subarray(size);
        return part;
      });
      const reader = new PacketReader([...parts, left]);
      for (const payload of payloads) expect(await reader.next()).toEqual(Buffer.from(payload));
      expect(await reader.next()).toBeUndefined();
      expect(Buffer.concat(await Array.fromAsync(reader.rest()))).toEqual(Buffer.from(rest));
    },
  );
  await fuzz(200, property);
});

test("a pack's entry comes back", async () => {
  const base = fc.option(fc.string().map((text) => createHash("sha1").update(text).digest("hex")));
  const property = fc.property(fc.constantFrom(...OBJECT_TYPES), base, fc.nat(70_000), (type, id, size) => {
    const data = Buffer.alloc(size, "wire a;");
    const entry = packEntry(type, id, size, deflateSync(data));
    const header = readEntryHeader(entry);
    expect(header).toMatchObject(id ? { kind: "id-delta", base: id, size } : { kind: type, size });
    const { bytes, consumed } = inflate(Buffer.concat([entry.subarray(header.length), entry]), size);
    expect([data.equals(bytes), header.length + consumed]).toEqual([true, entry.length]);
  });
  await fuzz(100, property);
});

test("any delta is refused, or gives nothing but its own bytes and its base's", async () => {
  const deltas = [];
  for (let offset = PACK_HEADER_BYTES; offset < pack.length - 20;) {
    const { kind, size, length } = readEntryHeader(pack.subarray(offset));
    const { bytes, consumed } = inflate(pack.subarray(offset + length), size);
    if (kind === "offset-delta") deltas.push(textOf(bytes));
    offset += length + consumed;
  }
  const base = bytesOf(`// 4\n${"wire a;\n".repeat(200)}`);
  expect(textOf(applyDelta(base, bytesOf(deltas[0])))).toMatch(/^\/\/ \d\n(?:wire a;\n)+$/);
  const property = fc.property(mutantsOf(deltas, BYTES), (delta) => {
    const result = unlessRefused(["INVALID_ARGUMENT", "FILE_TOO_LARGE"], () =>
      applyDelta(base, bytesOf(delta)),
    );
    expect(new Set(result).isSubsetOf(new Set([...base, ...bytesOf(delta)]))).toBe(true);
  });
  await fuzz(500, property);
});

test("a damaged pack under a right checksum is refused by name, and leaves nothing", async () => {
  const project = await newProject();
  const untouched = await stateOf(project);
  // This ref is refused last, so that harmless damage moves no branch.
  const command = lines([`${NO_OBJECT} ${head} refs/other/main\0report-status`]);
  const property = fc.asyncProperty(mutantsOf([textOf(pack.subarray(0, -20))], BYTES), async (damaged) => {
    expect(await send(project, "git-receive-pack", command, FLUSH, sealed(bytesOf(damaged)))).toMatch(
      /ng \S+ (?:INVALID_ARGUMENT|FILE_TOO_LARGE|REQUEST_TOO_LARGE|GIT_CONFLICT)/,
    );
  });
  await fuzz(60, property);
  expect(await stateOf(project)).toEqual(untouched);
});

test("a damaged request gets an answer or a refusal, never a fault", async () => {
  const project = await newProject();
  const tip = (await pushedInto(project, { "a.sv": "wire a;\n" })).git("rev-parse", "HEAD");
  const untouched = await stateOf(project);
  const requests = {
    "git-upload-pack": `want ${tip} multi_ack_detailed side-band-64k\nshallow ${tip}\ndeepen 2\n\nhave ${tip}\nhave ${head}\ndone`,
    "git-receive-pack": `shallow ${tip}\n${tip} ${head} refs/heads/main\0report-status side-band-64k push-options\n\nkeep-changes\n`,
  };
  const framed = (text) =>
    text
      .split("\n")
      .map((line) => textOf(line ? packet(bytesOf(line), "\n") : FLUSH))
      .join("");
  for (const [service, request] of Object.entries(requests)) {
    const bodies = fc.oneof(
      mutantsOf([request], [...WORDS, tip]).map(framed),
      mutantsOf([framed(request)], WORDS),
    );
    const property = fc.asyncProperty(bodies, async (body) => {
      expect(await send(project, service, bytesOf(body))).not.toContain("INTERNAL");
    });
    await fuzz(50, property);
  }
  expect(await stateOf(project)).toEqual(untouched);
});
