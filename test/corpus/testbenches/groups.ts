// The list: each file in groups/ holds the testbenches of one group, with their labels.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";

const FOLDER = join(import.meta.dirname, "groups");

const testbench = z.strictObject({
  repository: z.string().regex(/^[\w-]+\/[\w.-]+$/),
  commit: z.string().length(40),
  file: z.string(),
  top: z.string(),
  engine: z.enum(["icarus", "verilator"]),
  cases: z
    .array(
      z.strictObject({
        seed: z.int(),
        hash: z.string(),
        label: z.enum(["passed", "failed", "unclear"]).nullable(),
      }),
    )
    .default([]),
});

export const GROUP_NAMES = readdirSync(FOLDER).map((file) => basename(file, ".json"));

export const readGroup = (name) =>
  z.array(testbench).parse(JSON.parse(readFileSync(join(FOLDER, `${name}.json`), "utf8")));

export function writeGroup(name, testbenches) {
  const text = JSON.stringify(testbenches, null, 2);
  const caseToALine = text.replace(/\{\s+"seed"[^}]*\}/g, (each) => each.replace(/\s+/g, " "));
  writeFileSync(join(FOLDER, `${name}.json`), `${caseToALine}\n`);
}

/** Fit for a file's name. */
export const caseName = ({ repository, file }, seed) =>
  [repository, file.replace(/\.s?v$/, ""), seed === 0 ? "clean" : `seed${seed}`]
    .join("+")
    .replaceAll("/", "+")
    .replace(/[^\w+-]/g, "_");
