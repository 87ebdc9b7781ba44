import assert from "node:assert/strict";
import { KiB, MiB } from "../../../shared/base/limits.ts";
import { consoleOf, filled, refused, times, toolsOf } from "../support/heavy.ts";
import { rtlModule } from "../support/rtl.ts";

export default async function designs({ gateway, during }) {
  async function projectOf(files) {
    const place = await gateway.newProject();
    await gateway.save(place, files);
    return { ...toolsOf(gateway, place), place };
  }
  const tree = await projectOf(
    times(64, (at) => [`rtl/${at >> 4}/block_${at}.sv`, rtlModule(at, 64, MiB - KiB)]),
  );
  const { root } = await during("hierarchy, 16 MiB", () =>
    tree.atManifest("sources.hierarchy", { glob: "rtl/0/**" }),
  );
  assert.equal(root, "block_0");
  await during("outline, 32 MiB", () => tree.call("sources.outline", { module: "block_0" }));
  const { top } = await during("jobs.estimate, 64 MiB", () => tree.call("jobs.estimate"));
  assert.equal(top, "block_0");
  await during("search of all projects, 32 MiB", () =>
    gateway.call("search", { query: "clk rst valid ready data" }),
  );

  const netlist = (at) =>
    `module net_${at};\n${filled(MiB - KiB, (cell) => `c u${cell}(.a(n));\n`)}endmodule\n`;
  const cells = await projectOf(times(4, (at) => [`net_${at}.v`, netlist(at)]));
  await during("outline, 250,000 instances", () => cells.call("sources.outline", { module: "net_0" }));
  await cells.setRtl({ blackboxes: ["c"] });
  await during("jobs.estimate, the same as vendor cells", () => cells.call("jobs.estimate"));

  const level = (at) => {
    const names = times(4, (way) => `W${at}_${way}`);
    return `\`define M${at} \`${names.join(" `")}\n${names.map((name) => `\`define ${name} \`M${at + 1}\n`).join("")}`;
  };
  const multiplying = times(14, level).join("");
  const macros = await projectOf([
    ["top.v", `${multiplying}\`define M14 a u();\nmodule top; \`M0 endmodule\n`],
  ]);
  await during("jobs.estimate, macros that multiply", () =>
    refused(macros.call("jobs.estimate", { top: "top" }), "COMPLEXITY"),
  );

  const children = times(1999, (at) => `leaf u${at} ();\n`).join("");
  const wide = await projectOf([["top.v", `module top;\n${children}endmodule\nmodule leaf; endmodule\n`]]);
  const page = await consoleOf(gateway, wide.place);
  await during("the console's hierarchy, 2,000 nodes", () => page("hierarchy"));
}
