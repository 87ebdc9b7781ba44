// What a script prints. Long output goes to a stream, since each write to a file copies all of it.
import { MAX_ARTIFACT_BYTES } from "../../../../shared/jobs/protocol/plan.ts";
import { type Finding, runChecks } from "./netlist/checks.ts";
import { RtlilReader } from "./netlist/rtlil.ts";

const [NETLIST_START, NETLIST_END, RESULT_START] = ["bondpad~netlist", "bondpad~checked", "bondpad~result"];

/** Has the netlist checked. `dump` prints it in large pieces, fifteen times as fast as `write_rtlil`. */
export const CHECK_NETLIST = `log ${NETLIST_START}; dump; log ${NETLIST_END}`;
/** As a script's last command, makes what this one writes all of the output. */
export const printOnly = (command: string): string => `log ${RESULT_START}; tee -q ${command}`;

/** Keeps the start of a stream. */
export class Capture {
  readonly #chunks: Uint8Array[] = [];
  /** One byte more than an artifact holds shows that it was cut. */
  #room = MAX_ARTIFACT_BYTES + 1;

  readonly write = (bytes: Uint8Array | null): void => {
    if (!bytes || this.#room === 0) return;
    const kept = bytes.slice(0, this.#room);
    this.#chunks.push(kept);
    this.#room -= kept.length;
  };

  bytes(): Buffer {
    return Buffer.concat(this.#chunks);
  }
}

/** Reads a netlist as it comes, since its text can be very long, and keeps the rest. */
export class Printout {
  /** Undefined until a whole netlist has come. */
  findings: Finding[] | undefined;
  rest = new Capture();
  readonly #decoder = new TextDecoder();
  #reader: RtlilReader | undefined;
  #partial = "";
  #isResult = false;

  readonly write = (bytes: Uint8Array | null): void => {
    if (!bytes || this.#isResult) return this.rest.write(bytes);
    const lines = this.#decoder.decode(bytes, { stream: true }).split("\n");
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop() ?? "";
    for (const line of lines) this.#read(line);
  };

  /** A marker may follow the code that ends a colour. */
  #read(line: string): void {
    if (line.endsWith(NETLIST_END)) {
      const netlist = this.#reader?.netlist();
      this.findings = netlist && runChecks(netlist);
      this.#reader = undefined;
    } else if (this.#reader) this.#reader.read(line);
    else if (line.endsWith(NETLIST_START)) this.#reader = new RtlilReader();
    else if (this.findings && line.endsWith(RESULT_START))
      [this.rest, this.#isResult] = [new Capture(), true];
    else this.rest.write(Buffer.from(`${line}\n`));
  }
}
