import { expect } from "vitest";
import { z } from "zod";
import { MAX_RESPONSE_BYTES } from "../../shared/base/limits.ts";
import { complete } from "../../shared/base/pacer.ts";
import { wireCost } from "../../shared/base/response-budget.ts";
import { Cursor } from "../../shared/call/paging.ts";
import { findFields, findInput, findTimes } from "../../shared/waves/queries/find.ts";
import { sampleFields, sampleInput, sampleWaveform } from "../../shared/waves/queries/sample.ts";
import { waveformOf } from "../../shared/waves/waveform-of.ts";

const [sampled, found] = [z.strictObject(sampleFields), z.strictObject(findFields)];
const [sampleRequest, findRequest] = [z.strictObject(sampleInput), z.strictObject(findInput)];

export const open = (vcd, wasCut = false, options?) =>
  complete(waveformOf(Buffer.from(vcd), wasCut, options));

function fitting(result) {
  expect(wireCost(result)).toBeLessThan(MAX_RESPONSE_BYTES);
  return result;
}

export function sample(waveform, request = {}) {
  const cursor = new Cursor("secret", { tool: "waves.sample", userId: "user" }, request);
  return fitting(sampled.parse(complete(sampleWaveform(waveform, sampleRequest.parse(request), cursor))));
}

export function samplePages(waveform, request) {
  const pages = [sample(waveform, request)];
  while (pages.at(-1).nextCursor)
    pages.push(sample(waveform, { ...request, cursor: pages.at(-1).nextCursor }));
  return pages;
}

export const find = (waveform, request, maxWork?) =>
  fitting(found.parse(complete(findTimes(waveform, findRequest.parse(request), maxWork))));

/** Goes on from each `nextFrom`. */
export function findPages(waveform, request, maxWork?) {
  const pages = [find(waveform, request, maxWork)];
  while (pages.at(-1).nextFrom !== null)
    pages.push(find(waveform, { ...request, from: pages.at(-1).nextFrom }, maxWork));
  return pages;
}

/** The failure with which a query is refused. */
export function refusalOf(query) {
  try {
    return { answered: query() };
  } catch (error) {
    return error.failure ?? error;
  }
}
