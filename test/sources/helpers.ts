import { succeeded } from "../support/gateway.ts";

/** Calls a source tool at the workspace's current manifest version. */
export async function atManifest(project, tool, args) {
  return project.call(tool, { manifestVersion: await project.manifestVersion(), ...args });
}

export async function setRtl(project, rtl) {
  const { settingsVersion } = await project.call("workspace.settings.get");
  succeeded(await project.call("workspace.settings.update", { settingsVersion, patch: { rtl } }));
}

/** A module that instantiates each child once, as `u0`, `u1` and so on. */
export const moduleOf = (name, ...children) =>
  `module ${name};\n${children.map((child, index) => `  ${child} u${index} ();\n`).join("")}endmodule\n`;

export const numbered = (count, entry) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
