// Runs each file of test/bench/proofs, which compares a kind of job with its engine run by hand.
import { mkdtempSync, readdirSync } from "node:fs";
import { join } from "node:path";

export default async function proofs({ scratch, only, ...options }) {
  const rows = [];
  for (const file of readdirSync(join(import.meta.dirname, "../proofs"))) {
    if (only && !only.includes(file.replace(/\.ts$/, ""))) continue;
    const { default: part } = await import(`../proofs/${file}`);
    rows.push(...(await part({ ...options, scratch: mkdtempSync(join(scratch, "part-")) })));
  }
  return rows;
}
