import { afterAll } from "vitest";

// Yosys's idle threads hold hundreds of megabytes, which would slow each program that later files start.
const threads = [];
const keep = (thread) => threads.push(thread);
process.on("worker", keep);
afterAll(async () => {
  process.off("worker", keep);
  await Promise.all(threads.map((thread) => thread.terminate()));
});
