import * as fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { canonicalJson } from "../../shared/base/json.ts";
import { Cursor } from "../../shared/call/paging.ts";
import { fuzz, mutate, mutations, unlessRefused } from "./fuzz.ts";

const SCOPE = { tool: "workspace.files.list", userId: "user", projectId: "project", generation: 1 };
const positions = fc.oneof(
  fc.constantFrom("rtl/uart_top.sv", 17, [3, "2026-01-01T00:00:00.000Z", 2]),
  fc.string({ unit: "binary" }),
  // JSON has no -0.
  fc.jsonValue().map((value) => JSON.parse(JSON.stringify(value))),
);
const selections = fc.dictionary(fc.constantFrom("glob", "folder", "query", "__proto__"), positions);

const seal = (position, args) => new Cursor("secret", SCOPE, args).seal(position);
const open = (cursor, args, scope = SCOPE, secret = "secret") =>
  unlessRefused(["INVALID_CURSOR"], () =>
    new Cursor(secret, scope, { ...args, cursor }).position(z.unknown()),
  );

test("any position comes back from its cursor, which is URL-safe", async () => {
  const property = fc.property(positions, selections, (position, args) => {
    const cursor = seal(position, args);
    expect(cursor).toMatch(/^[\w-]+$/);
    const reordered = Object.fromEntries(Object.entries(args).toReversed());
    expect(open(cursor, { ...reordered, limit: 1 })).toEqual(position);
  });
  await fuzz(300, property);
});

test("a cursor that was changed in any way is refused", async () => {
  const property = fc.property(
    positions,
    mutations(["=", "A", "-", "_", "+", "%3D", "\n", "\ud800"]),
    (position, list) => {
      const cursor = seal(position, {});
      const changed = mutate(cursor, list);
      expect(open(changed, {})).toEqual(changed === cursor ? position : undefined);
    },
  );
  await fuzz(500, property);
});

test("a cursor opens for no other arguments, tool, user, project, generation or secret", async () => {
  const property = fc.property(
    positions,
    selections,
    selections,
    fc.string(),
    (position, args, others, extra) => {
      const cursor = seal(position, args);
      expect(open(cursor, others)).toEqual(
        canonicalJson(args) === canonicalJson(others) ? position : undefined,
      );
      expect(open(cursor, args, SCOPE, `secret ${extra}`)).toBeUndefined();
      for (const field of Object.keys(SCOPE))
        expect(open(cursor, args, { ...SCOPE, [field]: `${SCOPE[field]} ${extra}` })).toBeUndefined();
    },
  );
  await fuzz(200, property);
});
