// Turns the values of each time step into changes, and writes a slice's changes net by net.
import { ByteList, copy } from "./byte-list.ts";
import { NetValues } from "./net-values.ts";
import { type BlockWriter, IS_CONSTANT, IS_EVENT, type SliceHead, WIDTH_UNIT } from "./stored-form.ts";
import { UNCHANGED, writeValue } from "./stored-value.ts";
import type { ChangeReader } from "./vcd-changes.ts";

const ONE = 49;
/** What the current step has for a net. */
const [NOTHING, MENTION, VALUE] = [0, 1, 2];

export class TrackWriter {
  readonly #shapes: Uint32Array;
  readonly #value = new ByteList();

  // The current step.
  readonly #written: NetValues;
  readonly #states: Uint8Array;
  readonly #touched: Uint32Array;
  #touchedCount = 0;

  // The values that hold. One from before the last gap does not, so each is kept with its number of gaps.
  readonly #held: NetValues;
  readonly #heldAfter: Int32Array;
  #gaps = 0;

  // The current slice: its records in order of time, with each one's net and end, and by net what they add up to.
  readonly #records = new ByteList();
  #owners = new Uint32Array(1024);
  #ownersLength = 0;
  readonly #lastTimes: Float64Array;
  readonly #counts: Uint32Array;
  readonly #lengths: Uint32Array;
  /** The last slice before this one in which a net changed, counted from 1. */
  readonly #changedIn: Uint32Array;
  #slices = 0;

  constructor(shapes: number[]) {
    const nets = shapes.length;
    this.#shapes = Uint32Array.from(shapes);
    this.#written = new NetValues(nets);
    this.#states = new Uint8Array(nets);
    this.#touched = new Uint32Array(nets);
    this.#held = new NetValues(nets);
    this.#heldAfter = new Int32Array(nets).fill(-1);
    this.#lastTimes = new Float64Array(nets);
    this.#counts = new Uint32Array(nets);
    this.#lengths = new Uint32Array(nets);
    this.#changedIn = new Uint32Array(nets);
  }

  /** Takes a value as it stands in the VCD. The last one in a step counts. */
  write(net: number, text: Uint8Array, start: number, end: number, reader: ChangeReader): void {
    const shape = this.#shapes[net] ?? 0;
    if (this.#states[net] === NOTHING) {
      this.#touched[this.#touchedCount++] = net;
      this.#states[net] = MENTION;
    }
    // Icarus writes a 1 for every event in a checkpoint, whether or not it fired.
    if (shape & IS_EVENT && (reader.restatedBy || text[start] !== ONE)) return;
    if (reader.startTime === undefined) this.#shapes[net] = shape | IS_CONSTANT;
    else if (shape & IS_CONSTANT && reader.time === reader.startTime) this.#shapes[net] = shape ^ IS_CONSTANT;
    const value = this.#value;
    value.length = 0;
    writeValue(value, text, start, end, Math.floor(shape / WIDTH_UNIT));
    this.#written.set(net, value.bytes, 0, value.length);
    this.#states[net] = VALUE;
  }

  /** `time` counts from the slice's start. A step in which a gap begins has only constants. */
  endStep(time: number, beginsGap: boolean, isFirst: boolean): void {
    const records = this.#records;
    if (this.#ownersLength + 2 * this.#touchedCount > this.#owners.length) {
      const larger = new Uint32Array(2 * (this.#ownersLength + 2 * this.#touchedCount));
      larger.set(this.#owners);
      this.#owners = larger;
    }
    for (let index = 0; index < this.#touchedCount; index++) {
      const net = this.#touched[index] ?? 0;
      const start = records.length;
      records.addNumber(time - (this.#lastTimes[net] ?? 0));
      const counts = !beginsGap || (isFirst && ((this.#shapes[net] ?? 0) & IS_CONSTANT) > 0);
      if (this.#states[net] !== VALUE || !counts || !this.#addChange(net)) records.addByte(UNCHANGED);
      this.#states[net] = NOTHING;
      this.#lastTimes[net] = time;
      this.#lengths[net] = (this.#lengths[net] ?? 0) + records.length - start;
      this.#owners[this.#ownersLength++] = net;
      this.#owners[this.#ownersLength++] = records.length;
    }
    this.#touchedCount = 0;
    if (beginsGap) this.#gaps++;
  }

  #addChange(net: number): boolean {
    const records = this.#records;
    const start = records.length;
    this.#written.appendTo(records, net);
    const holds = this.#heldAfter[net] === this.#gaps && !((this.#shapes[net] ?? 0) & IS_EVENT);
    if (holds && this.#held.equals(net, records.bytes, start, records.length)) {
      records.length = start;
      return false;
    }
    this.#held.set(net, records.bytes, start, records.length);
    this.#heldAfter[net] = this.#gaps;
    this.#counts[net] = (this.#counts[net] ?? 0) + 1;
    return true;
  }

  /** Every net has an entry in every slice, which tells how many slices back its last change lies. */
  endSlice(out: BlockWriter, blockBytes: number): Pick<SliceHead, "firstNets" | "blocks"> {
    const sorted = this.#recordsByNet();
    const head: Pick<SliceHead, "firstNets" | "blocks"> = { firstNets: [], blocks: [] };
    const block = new ByteList();
    const flush = () => {
      if (block.length > 0) head.blocks.push(out.add(block.content));
      block.length = 0;
    };
    this.#slices++;
    for (let net = 0, start = 0; net < this.#shapes.length; net++) {
      const length = this.#lengths[net] ?? 0;
      const count = this.#counts[net] ?? 0;
      const changedIn = this.#changedIn[net] ?? 0;
      if (block.length + length > blockBytes) flush();
      if (block.length === 0) head.firstNets.push(net);
      block.addNumber(this.#shapes[net] ?? 0);
      block.addNumber(changedIn && this.#slices - changedIn);
      block.addNumber(count);
      block.addNumber(length);
      block.add(sorted, start, (start += length));
      if (count > 0) this.#changedIn[net] = this.#slices;
    }
    flush();
    for (const byNet of [this.#lastTimes, this.#counts, this.#lengths]) byNet.fill(0);
    this.#records.length = this.#ownersLength = 0;
    return head;
  }

  #recordsByNet(): Uint8Array {
    let total = 0;
    const places = this.#lengths.map((length) => (total += length) - length);
    const sorted = new Uint8Array(total);
    for (let index = 0, start = 0; index < this.#ownersLength; index += 2) {
      const net = this.#owners[index] ?? 0;
      const end = this.#owners[index + 1] ?? 0;
      const place = places[net] ?? 0;
      copy(this.#records.bytes, start, end, sorted, place);
      places[net] = place + end - start;
      start = end;
    }
    return sorted;
  }
}
