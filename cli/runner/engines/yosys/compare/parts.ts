// What a circuit holds besides gates.
import { type Cell, numberOf } from "../model/netlist.ts";
import { FALSE, type Bit, not, type Word } from "../model/graph.ts";

export const wordOf = (width: number, bit: (at: number) => Bit): Word =>
  Array.from({ length: width }, (_, at) => bit(at));

export const initOf = (digit: unknown): boolean | undefined =>
  digit === "0" || digit === "1" ? digit === "1" : undefined;

/** One bit of a flip-flop or a latch. */
export interface Register {
  name: string;
  bit: number;
  /** A wire, which is connected once it is known how time is counted. */
  q: Bit;
  init?: boolean;
  /** It takes `d` when `clock` rises. A latch has neither. */
  clocked?: { clock: Bit; d: Bit };
  /** While `when` holds it shows `value`: an asynchronous reset, or an open latch. */
  load?: { when: Bit; value: Bit };
}

/** A part whose inside is not compared. Two of one `kind` give the same outputs for as long as they get the same inputs. */
export interface Box {
  name: string;
  kind: string;
  inputs: Word;
  /** Each is an unknown. */
  outputs: Word;
}

/** A control pin, such as `CLK`, turned so that it is active high. */
export function active(cell: Cell, name: string, port: (name: string) => Word): Bit {
  const [pin = FALSE] = port(name);
  return numberOf(cell, `${name}_POLARITY`) === 1 ? pin : not(pin);
}
