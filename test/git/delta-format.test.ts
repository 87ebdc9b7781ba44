import { inflateSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { complete } from "../../shared/base/pacer.ts";
import { encodeDelta, likenessOf } from "../../shared/git/wire/delta.ts";
import { applyChain, applyDelta, deflate } from "../../shared/git/wire/pack.ts";
import { noise } from "../bench/support/history.ts";

const KINDS = {
  noise,
  bits: (seed, length) => noise(seed, length).map((byte, at) => (at % 33 === 32 ? 10 : 48 + (byte & 1))),
  hex: (seed, length) =>
    Buffer.from(
      noise(seed, length / 3)
        .toString("hex")
        .replaceAll(/../g, "$&\n"),
    ),
  sparse: (seed, length) => noise(seed, length).map((byte) => Number(byte === 0)),
  zeros: (_, length) => Buffer.alloc(length),
};
const deltaOf = (base, target, limit = Infinity) => complete(encodeDelta(base, target, limit));

const edit = fc.record({ at: fc.nat(), cut: fc.nat(300), added: fc.uint8Array(), copy: fc.nat(5000) });
const edited = (bytes, { at, cut, added, copy }) => {
  const place = at % (bytes.length + 1);
  const copied = bytes.subarray(copy, 2 * copy);
  return Buffer.concat([bytes.subarray(0, place), added, copied, bytes.subarray(place + cut)]);
};

test("a chain of deltas gives its last version, one by one and at once", async () => {
  const sizes = fc.constantFrom(0, 30, 33, 3000, 3 * 65_536);
  const steps = fc.array(fc.array(edit, { maxLength: 4 }), { minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.property(fc.constantFrom(...Object.values(KINDS)), sizes, steps, (kind, size, versions) => {
      const first = kind(1, size);
      const deltas = [];
      let last = first;
      for (const edits of versions) {
        const next = edits.reduce(edited, last);
        deltas.unshift(deltaOf(last, next));
        expect(next.equals(applyDelta(last, deltas[0]))).toBe(true);
        last = next;
      }
      expect(last.equals(applyChain(last.length, deltas, () => first))).toBe(true);
    }),
    { seed: 1, numRuns: 150 },
  );
});

test.each(Object.keys(KINDS))("small changes to %s make a small delta", (kind) => {
  const base = KINDS[kind](1, 300_000);
  const changed = Buffer.from(base);
  for (let at = 5000; at < base.length; at += 30_000) changed[at] ^= 1;
  expect(deltaOf(base, changed).length).toBeLessThan(400);
  const longer = Buffer.concat([base.subarray(0, 99_999), Buffer.from("new line\n"), base.subarray(99_999)]);
  expect(deltaOf(base, longer).length).toBeLessThan(100);
});

test("unrelated contents have no delta and no likeness", () => {
  const [one, other] = [noise(1, 100_000), noise(2, 100_000)];
  const shared = (bytes) =>
    new Set(complete(likenessOf(one))).intersection(new Set(complete(likenessOf(bytes)))).size;
  expect([deltaOf(one, other, 50_000), shared(other), shared(one.subarray(100))]).toEqual([undefined, 0, 4]);
});

test("what is deflated in pieces is one stream", () => {
  for (const bytes of [Buffer.alloc(2 ** 19, 255), KINDS.hex(1, 900_000)])
    expect(inflateSync(complete(deflate(bytes))).equals(bytes)).toBe(true);
});
