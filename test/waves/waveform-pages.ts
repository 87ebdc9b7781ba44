import { expect } from "vitest";
import { z } from "zod";
import { MAX_RESPONSE_BYTES } from "../../shared/base/limits.ts";
import { wireCost } from "../../shared/base/response-budget.ts";
import { Cursor } from "../../shared/call/paging.ts";
import { waveformFields } from "../../shared/waves/waveform-page.ts";
import { readWaveform } from "../support/at-once.ts";

type Request = Parameters<typeof readWaveform>[1];
export const SCOPE = { tool: "jobs.waveform", userId: "user", projectId: "project", generation: 1 };

/** Every page, joined. */
export function read(vcd: string, request: Request = {}, wasCut = false) {
  const pages = [];
  let cursor: string | null = null;
  do {
    const page = readWaveform(Buffer.from(vcd), request, new Cursor("secret", SCOPE, { cursor }), wasCut);
    expect(wireCost(z.strictObject(waveformFields).parse(page))).toBeLessThan(MAX_RESPONSE_BYTES);
    expect((page.changes ?? page.signals)?.length).toBeLessThanOrEqual(200);
    pages.push(page);
    cursor = page.nextCursor;
  } while (cursor);
  const signals = pages.flatMap((page) => page.signals ?? []);
  const unrecorded = pages.flatMap((page) => page.unrecorded ?? []);
  return { ...pages[0], signals, unrecorded, changes: pages.flatMap((page) => page.changes ?? []) };
}
