// What each named signal directly depends on, by Yosys's netlist.
import { runYosys } from "@yowasp/yosys";

/** Cells in which bit n of the result depends only on bit n of these inputs, and on all of the others. */
const BITWISE = /^\$(?:mux|not|and|or|xor|xnor|buf|pos|bwmux|\w*dff\w*|\w*dlatch\w*)$/;
const DATA = new Set(["A", "B", "D", "AD"]);

export async function netlistOf(files, { top, sources, includeDirs }) {
  const tree = {};
  for (const [path, bytes] of Object.entries(files)) {
    const names = path.split("/");
    names.slice(0, -1).reduce((folder, name) => (folder[name] ??= {}), tree)[names.at(-1)] = bytes;
  }
  const options = includeDirs?.map((folder) => `-I ${folder}`) ?? [];
  // JSON gives wires that are assigned to each other the same bits. A cell that no pass knows keeps them apart.
  const script = `read_slang -j 1 --keep-hierarchy --ignore-initial --ignore-assertions --allow-use-before-declare
    --top ${top} ${options.join(" ")} ${sources.join(" ")}; insbuf -buf LINK A Y w:* w:$* %d; write_json netlist.json`;
  let log = "";
  const keep = (bytes) => (log += Buffer.from(bytes ?? []).toString());
  const output = await runYosys(["-q", "-p", script.replaceAll("\n", " ")], tree, {
    stdout: keep,
    stderr: keep,
    fetchProgress() {},
  }).catch(() => {
    throw new Error(`Yosys cannot read ${top}:\n${log.slice(-3000)}`);
  });
  return JSON.parse(Buffer.from(output["netlist.json"]).toString()).modules;
}

/**
 * For each named signal of a module, and each input of an instance in it, the nearest named signals behind it,
 * without clocks. An instance's port is called `instance.port`.
 */
export function dependencies(module, modules) {
  const [names, drivers, starts] = [new Map(), new Map(), new Map()];
  for (const [name, { bits, hide_name }] of Object.entries(module.netnames)) {
    if (hide_name || name.includes("$")) continue;
    for (const bit of bits) if (typeof bit === "number") names.set(bit, [...(names.get(bit) ?? []), name]);
    if (module.ports[name]?.direction !== "input") starts.set(name, { behind: bits });
  }
  for (const [instance, cell] of Object.entries(module.cells)) {
    const isOutput = (port) => (cell.port_directions?.[port] ?? (port === "Y" && "output")) === "output";
    const ports = Object.entries(cell.connections);
    const inputs = ports.filter(([port]) => !isOutput(port) && (modules[cell.type] || port !== "CLK"));
    const memory = cell.parameters.MEMID?.replace(/^\\/, "");
    const line = Number(/:(\d+)\./.exec(cell.attributes.src ?? "")?.[1]);
    if (modules[cell.type])
      for (const [port, bits] of inputs) starts.set(`${instance}.${port}`, { from: bits });
    if (cell.type.startsWith("$memwr"))
      starts.set(memory, {
        from: [...(starts.get(memory)?.from ?? []), ...inputs.flatMap(([, bits]) => bits)],
      });
    // A multiplexer or a register has the line of its `if` or its block. The assignment is behind its data inputs.
    const through = (index) =>
      /^(?:LINK|\$buf|\$\w*(?:mux|dff|dlatch)\w*)$/.test(cell.type)
        ? inputs.flatMap(([port, bits]) =>
            !DATA.has(port) ? [] : BITWISE.test(cell.type) ? [bits[index]] : bits,
          )
        : undefined;
    // Yosys turns a case of constants into a memory, which has no name in the source.
    const whole = {
      bits: inputs.flatMap(([, bits]) => bits),
      name: memory?.startsWith("$") ? undefined : memory,
      through: through(0),
      line,
    };
    for (const [port, bits] of ports.filter(([port]) => isOutput(port))) {
      for (const [index, bit] of bits.entries()) {
        const slice = ([input, all]) => (DATA.has(input) && all.length === bits.length ? [all[index]] : all);
        if (modules[cell.type]) drivers.set(bit, { bits: [], name: `${instance}.${port}` });
        else
          drivers.set(
            bit,
            BITWISE.test(cell.type) ? { bits: inputs.flatMap(slice), line, through: through(index) } : whole,
          );
      }
    }
  }
  return new Map(
    Array.from(starts, ([name, { behind = [], from = [] }]) => {
      const [found, lines, cells] = [new Set(), new Set(), new Set(behind.map((bit) => drivers.get(bit)))];
      const visit = (bit) =>
        names.has(bit) ? names.get(bit).forEach((each) => found.add(each)) : cells.add(drivers.get(bit));
      from.forEach(visit);
      for (const cell of cells) {
        if (cell?.name) found.add(cell.name);
        cell?.bits.forEach(visit);
      }
      const data = new Set(behind.map((bit) => drivers.get(bit)));
      for (const cell of data) {
        if (cell?.line && !cell.through) lines.add(cell.line);
        for (const bit of cell?.through ?? []) if (!names.has(bit)) data.add(drivers.get(bit));
      }
      return [name, { found, lines }];
    }),
  );
}
