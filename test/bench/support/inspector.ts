// The Worker's isolate, seen through workerd's inspector.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { MiB } from "../../../shared/base/limits.ts";
import { root } from "./gateway.ts";

async function inspect(inspectorUrl, onPause) {
  const socket = new WebSocket(new URL("/core:user:bondpad", inspectorUrl), { origin: "http://localhost" });
  await once(socket, "open");
  const waiting = new Map();
  socket.on("message", (data) => {
    const { id, method, result, error } = JSON.parse(data);
    if (method === "Debugger.paused") onPause();
    waiting.get(id)?.[error ? "reject" : "resolve"](error ? new Error(error.message) : result);
  });
  function ask(method, params) {
    const [id, reply] = [waiting.size + 1, Promise.withResolvers()];
    waiting.set(id, reply);
    socket.send(JSON.stringify({ id, method, params }));
    return reply.promise;
  }
  return { ask, [Symbol.dispose]: () => socket.terminate() };
}

/**
 * The most heap and array buffers, in bytes, that survive a full collection at any sample during `work`.
 * A sample gets in only when the Worker yields, so it is also stopped at the bundle's lines that match `stops`.
 */
export async function peakLiveBytes(gateway, stops, work) {
  const samples = [];
  let pauses = 0;
  using inspector = await inspect(await gateway.inspectorUrl(), async () => {
    pauses++;
    await sample();
    await inspector.ask("Debugger.resume");
  });

  async function sample() {
    // workerd leaves collectGarbage unanswered, but V8 also collects before it gives a sampling profile.
    // Array buffers are freed in the background, which the second collection waits for.
    const steps = [
      "HeapProfiler.getSamplingProfile",
      "HeapProfiler.getSamplingProfile",
      "Runtime.getHeapUsage",
    ];
    const { usedSize, backingStorageSize } = (await Promise.all(steps.map((step) => inspector.ask(step)))).at(
      -1,
    );
    samples.push(usedSize + backingStorageSize);
  }

  await inspector.ask("HeapProfiler.startSampling", { samplingInterval: 64 * MiB });
  await inspector.ask("Debugger.enable");
  const lines = readFileSync(join(root, "dist/worker/index.js"), "utf8").split("\n");
  for (const stop of stops) {
    const lineNumber = lines.findIndex((line) => stop.test(line));
    assert.notEqual(lineNumber, -1, `The Worker no longer has a line like ${stop}.`);
    await inspector.ask("Debugger.setBreakpointByUrl", { urlRegex: "index\\.js$", lineNumber });
  }
  const ended = work().then(() => true);
  while (!(await Promise.race([ended, sleep(200, false)]))) await sample();
  assert.ok(pauses >= stops.length, "The Worker did not stop where it should.");
  return { peak: Math.max(...samples), samples: samples.length };
}
