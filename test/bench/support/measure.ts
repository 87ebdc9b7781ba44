import { Connection } from "./connection.ts";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median sample of each side. They take turns to go first, so that drift falls on both alike. */
export async function compare(sides, { warmUps, rounds }) {
  const samples = { measured: [], against: [] };
  for (let round = -warmUps; round < rounds; round++) {
    for (const side of round % 2 === 0 ? ["measured", "against"] : ["against", "measured"]) {
      const sample = await sides[side]();
      if (round >= 0) samples[side].push(sample);
    }
  }
  return { measured: median(samples.measured), against: median(samples.against) };
}

export async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Replies a second, with each connection sending again as soon as it is answered. */
export async function throughput(origin, next, { connections, duration }) {
  const pool = await Promise.all(Array.from({ length: connections }, () => Connection.open(origin)));
  const deadline = performance.now() + duration;
  let replies = 0;
  async function repeat(connection) {
    using open = connection;
    for (; performance.now() < deadline; replies++) {
      const { request, check } = next();
      check(await open.send(request));
    }
  }
  const elapsed = await milliseconds(() => Promise.all(pool.map(repeat)));
  return (replies * 1000) / elapsed;
}
