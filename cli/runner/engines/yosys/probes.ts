// slang does not say which modules it elaborated. So a probe is bound into each, and reports when it is.

export const PROBES = "probes~";

const isPlain = (name: string) => /^[A-Za-z_][\w$]*$/.test(name);

/** One line for each module, so that a report's line says whose it is. */
export function writeProbes(modules: string[]): string {
  const lines = modules.map((name, index) => {
    const probe = `bondpad$probe${index}`;
    return isPlain(name) ? `module ${probe}; $info; endmodule bind \\${name} ${probe} ${probe} ();` : "";
  });
  return `${lines.join("\n")}\n`;
}

export function notElaborated(modules: string[], printed: { location?: string }[]): string[] {
  const reports = printed.filter(({ location }) => location?.startsWith(`${PROBES}:`));
  const lines = new Set(reports.map(({ location }) => Number(location?.split(":")[1])));
  return modules.filter((name, index) => isPlain(name) && !lines.has(index + 1));
}

/** The modules whose probes failed: those that no active source declares, and those that are themselves bound. */
export function unfitForProbes(
  modules: string[],
  printed: { severity: string; location?: string }[],
): string[] {
  const errors = printed.filter(({ severity }) => severity === "error");
  const spared = new Set(notElaborated(modules, errors));
  return modules.filter((name) => isPlain(name) && !spared.has(name));
}
