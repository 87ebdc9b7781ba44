// How the top looks to the modules that instantiate it.
import { counted, listSome } from "../../../../../shared/base/text.ts";
import { readOutline, type Unit } from "../../../../../shared/rtl/outline.ts";
import type { Netlist } from "../model/netlist.ts";
import type { Side } from "./machine.ts";

/** The changes that leave the circuit as it was, and can still change or break an instance of it. */
export function changesForInstances(
  top: string,
  { before, after }: Record<Side, { netlist: Netlist; texts: string[] }>,
): string[] {
  // The netlist has its ports sorted by name, and without their signs.
  const [was, is] = [before, after].map(({ texts }) => unitOf(top, texts));
  const names = Object.keys(after.netlist.ports);
  const [old = [], now = []] = [was, is].map((unit) =>
    unit?.ports.filter(({ name }) => names.includes(name)),
  );
  const moved = now.map(({ name }) => name).filter((name, at) => name !== old[at]?.name);
  const signs = names.filter((name) => isSigned(old, name) !== isSigned(now, name));
  const [earlier = [], later = []] = [was, is].map((unit) => unit?.parameters.filter(({ local }) => !local));
  const parameters = earlier.filter((each, at) => textOf(each) !== textOf(later[at]));
  const some = (all: string[]) => listSome(all, 4, 40);
  return [
    Math.min(old.length, now.length) < names.length &&
      "Some ports come from a macro or an include, so their order was not compared.",
    moved.length > 0 &&
      `The order of its ports changed (${some(moved)}), which breaks an instance that connects them by position.`,
    signs.length > 0 &&
      `The signedness of ${some(signs)} changed, and with it how a wider signal is connected.`,
    parameters.length > 0 &&
      `The place, name or default of ${counted(parameters.length, "parameter")} changed (${some(parameters.map(({ name }) => name))}), so an instance that sets any may differ.`,
  ].filter((sentence) => sentence !== false);
}

const textOf = (parameter?: Unit["parameters"][number]) =>
  `${parameter?.name}=${parameter?.default}`.replaceAll(/\s/g, "");

const isSigned = (ports: Unit["ports"], port: string) =>
  /\b(?:signed|byte|integer|(?:short|long)?int)\b(?! unsigned)/.test(
    ports.find(({ name }) => name === port)?.type ?? "",
  );

const unitOf = (top: string, texts: string[]) =>
  texts
    .filter((text) => text.includes(top))
    .flatMap((text) => readOutline(text).units)
    .find(({ name }) => name === top);
