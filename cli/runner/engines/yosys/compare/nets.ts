// What each net carries. A comparison must also know when a net floats, which a proof of assertions need not.
import type { Net } from "../model/netlist.ts";
import { FALSE, type Bit, nodeOf, not, TRUE, Unmodelled } from "../model/graph.ts";
import type { Machine } from "./machine.ts";

/** `floats` tells when it is `z`. That is worked out only for ports and shared nets. */
type Driver = { value: Bit; floats?: () => Bit };

export class Nets {
  /** The nets with several drivers, and when each of those floats. */
  readonly shared: { value: Bit; floats: Bit[] }[] = [];
  readonly #machine: Machine;
  readonly #xFloats: boolean;
  readonly #values = new Map<Net, Bit>();
  readonly #floats = new Map<Net, Bit>();
  readonly #released = new Map<Net, Bit>();
  readonly #drivers = new Map<Net, Driver[]>();
  readonly #pads = new Map<Net, Bit>();

  /** `xFloats` is for a design in which the front end has turned a `z` into an `x`. */
  constructor(machine: Machine, xFloats: boolean) {
    [this.#machine, this.#xFloats] = [machine, xFloats];
  }

  readonly value = (net: Net): Bit => {
    if (typeof net === "number") return this.#wireIn(this.#values, net);
    return net === "0" ? FALSE : net === "1" ? TRUE : this.#machine.unknown();
  };

  /** Whether it is `z`. An inout never is, since the outside drives it when the design does not. */
  readonly floats = (net: Net): Bit => {
    if (typeof net === "number") return this.#wireIn(this.#floats, net);
    return net === "z" || (net === "x" && this.#xFloats) ? TRUE : FALSE;
  };

  /** Whether nothing in the design drives it. */
  readonly released = (net: Net): Bit =>
    typeof net === "number" ? this.#wireIn(this.#released, net) : this.floats(net);

  drive(net: Net, value: Bit, floats?: () => Bit): void {
    if (typeof net === "string") throw new Unmodelled("a constant has a driver");
    this.#drivers.set(net, [...(this.#drivers.get(net) ?? []), { value, floats }]);
  }

  isDriven(net: Net): boolean {
    return typeof net === "string" || this.#drivers.has(net);
  }

  /** What the outside puts on an inout port while the design does not drive it. */
  driveFromOutside(net: Net, value: Bit): void {
    if (this.#pads.has(net)) throw new Unmodelled("a net joins a black box's inout to another inout");
    this.#pads.set(net, value);
  }

  /** The nets whose wires are among some nodes. */
  among(nodes: number[]): Net[] {
    const wanted = new Set(nodes);
    return [...this.#values].flatMap(([net, wire]) => (wanted.has(nodeOf(wire)) ? [net] : []));
  }

  /** Call it last. Each map may grow while it is gone through. */
  connect(): void {
    const { graph } = this.#machine;
    for (const [net, wire] of this.#values) graph.drive(wire, this.#resolved(net, wire));
    for (const [net, wire] of this.#released) graph.drive(wire, graph.all(this.#floatsOf(net)));
    for (const [net, wire] of this.#floats)
      graph.drive(wire, this.#pads.has(net) ? FALSE : graph.all(this.#floatsOf(net)));
  }

  #floatsOf(net: Net): Bit[] {
    return (this.#drivers.get(net) ?? []).map(({ floats }) => floats?.() ?? FALSE);
  }

  #resolved(net: Net, wire: Bit): Bit {
    const { graph, unknown } = this.#machine;
    const [drivers, pad] = [this.#drivers.get(net) ?? [], this.#pads.get(net)];
    if (drivers.length <= 1 && pad === undefined) return drivers[0]?.value ?? unknown();
    const floats = this.#floatsOf(net);
    if (drivers.length > 1) this.shared.push({ value: wire, floats });
    const drives = (inverted: Bit) =>
      graph.any(drivers.map(({ value }, at) => graph.and(not(floats[at] ?? FALSE), value ^ inverted)));
    const driven =
      drivers.length > 1 ? graph.mux(graph.and(drives(0), drives(1)), unknown(), drives(0)) : drives(0);
    return graph.mux(graph.all(floats), pad ?? unknown(), driven);
  }

  #wireIn(wires: Map<Net, Bit>, net: Net): Bit {
    const wire = wires.get(net) ?? this.#machine.graph.wire();
    wires.set(net, wire);
    return wire;
  }
}
