// Turns the probes of a design into what the solver is asked.
import { Monitor } from "../assertions/monitor.ts";
import type { Property } from "../assertions/property.ts";
import { idOfProbe, type Statement } from "../assertions/statement.ts";
import { Unsupported } from "../assertions/tokens.ts";
import type { Circuit } from "../model/circuit.ts";
import { type Bit, FALSE, not, TRUE } from "../model/graph.ts";
import type { Cell, Net } from "../model/netlist.ts";

/** A statement, in all the instances that the design has of it. */
export interface Check {
  statement: Statement;
  /** True when an assertion fails or a cover is reached, in a run that keeps to the assumptions. */
  goal: Bit;
  /** True when an assertion has something to check. */
  trigger: Bit;
  isClocked: boolean;
  /** For each, the net that tells where it lies, and its own goal, which takes no heed of the assumptions. */
  instances: { net: Net | undefined; goal: Bit }[];
}

export interface Checks {
  assertions: Check[];
  covers: Check[];
  assumptions: number;
  /** True when an assumption is broken. */
  breach: Bit;
  unsupported: Statement[];
  /** The statements that the design, with its parameters, does not have. */
  absent: Statement[];
}

export function checksOf(circuit: Circuit, statements: Statement[]): Checks {
  const { graph } = circuit;
  const cells = Object.values(circuit.netlist.cells);
  const probes = Map.groupBy(cells, ({ parameters }) => idOfProbe(parameters.FORMAT));
  const [checks, unsupported, absent]: [Check[], Statement[], Statement[]] = [[], [], []];
  for (const statement of statements) {
    const own = probes.get(statement.id);
    if (!own) {
      (statement.hasNoProbe ? unsupported : absent).push(statement);
      continue;
    }
    try {
      const each = own.map((cell) => watch(circuit, statement, cell));
      const [goal, trigger] = [
        graph.any(each.map((one) => one.goal)),
        graph.any(each.map((one) => one.trigger)),
      ];
      const isClocked = each.every((one) => one.isClocked);
      checks.push({ statement, goal, trigger, isClocked, instances: each });
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      unsupported.push({ ...statement, whyUnsupported: error.message });
    }
  }

  const { assert = [], assume = [], cover = [] } = Object.groupBy(checks, ({ statement }) => statement.role);
  const breach = graph.any(assume.map(({ goal }) => goal));
  // An assumption at the edge that ends a cycle comes too late for what is checked during that cycle.
  const early = graph.any(
    assume.filter(({ isClocked }) => !isClocked || !circuit.isInCycles).map(({ goal }) => goal),
  );
  const wasBroken = graph.wasEver(breach);
  const guarded = (check: Check): Check => {
    const counts = not(graph.or(wasBroken, check.isClocked ? breach : early));
    return { ...check, goal: graph.and(check.goal, counts), trigger: graph.and(check.trigger, counts) };
  };
  return {
    assertions: assert.map(guarded),
    covers: cover.map(guarded),
    assumptions: assume.length,
    breach,
    unsupported,
    absent,
  };
}

function watch(circuit: Circuit, statement: Statement, probe: Cell) {
  const { graph, timing } = circuit;
  if (!statement.logic) throw new Unsupported(statement.whyUnsupported);
  const { property, disable } = statement.logic;
  const clocks = circuit.clocksOf(probe);
  const isClocked = clocks.length > 0;
  if (!isClocked && !isInstant(property)) throw new Unsupported("it has no clock");
  const seen = (name: string) =>
    circuit.port(probe, name).map((bit) => (isClocked ? timing.sampled(bit) : bit));
  const tick = isClocked ? graph.any(clocks.map((clock) => timing.ticks(clock))) : TRUE;
  const operands = seen("ARGS");
  const isEnabled = not(disable === undefined ? FALSE : (operands[disable] ?? FALSE));
  const start = graph.all([...seen("EN"), statement.isInitial ? graph.isFirst : TRUE]);
  const monitor = new Monitor(graph, operands, tick, isEnabled);
  const event =
    statement.role === "cover" ? monitor.succeeds(property, start) : monitor.fails(property, start);
  const counts = graph.and(tick, isEnabled);
  return {
    net: probe.connections.ARGS?.at(-1),
    goal: graph.and(event, counts),
    trigger: graph.and(graph.any(monitor.triggers), counts),
    isClocked,
  };
}

const isInstant = (property: Property): boolean =>
  property.form === "implies"
    ? isInstant(property.cause) && isInstant(property.effect)
    : property.form === "test";
