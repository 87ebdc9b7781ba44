// slang does not say which modules it elaborated. So a probe is bound into each, and reports when it is.

export const PROBES = "probes.sv";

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
