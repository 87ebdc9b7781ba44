// Text and trees that look like RTL, the same on every run.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const WORDS = "clk rst valid ready data addr state next count fifo req ack mask lane".split(" ");

/** The Park–Miller generator, giving whole numbers below a bound. */
function seeded(seed) {
  let state = seed + 1;
  return (bound) => (state = (state * 48_271) % 2_147_483_647) % bound;
}

/** ASCII text of exactly that length. Each seed gives another text, so that no two files share storage. */
export function rtlText(seed, length) {
  const below = seeded(seed);
  const signal = () => `${WORDS[below(WORDS.length)]}_${WORDS[below(WORDS.length)]}_${below(32)}`;
  let text = `module block_${seed};\n`;
  while (text.length < length) text += `  assign ${signal()} = ${signal()} & ~${signal()};\n`;
  return text.slice(0, length);
}

export const rtlPath = (index) => `ip/unit_${Math.floor(index / 20)}/rtl/block_${index}.sv`;

/** Sizes run from 256 bytes to 64 KiB, evenly on a logarithmic scale: most files are small. */
export function writeRtlTree(folder, fileCount) {
  const below = seeded(0);
  for (let index = 0; index < fileCount; index++) {
    const path = join(folder, rtlPath(index));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, rtlText(index, Math.round(2 ** (8 + below(800) / 100))));
  }
}

/** One module of a binary tree of `count`, valid and about that long. */
export function rtlModule(index, count, length) {
  const children = [2 * index + 1, 2 * index + 2].filter((child) => child < count);
  const body = rtlText(index, length).replace(/[^\n]*$/, "");
  return `${body}${children.map((child) => `  block_${child} u_${child} ();\n`).join("")}endmodule\n`;
}
