// Results go to standard output, and everything else to standard error.
import { SECOND } from "../../shared/base/limits.ts";

export interface OutputOptions {
  json?: boolean;
}

const CLEAR_LINE = "\r\x1b[K";

export function say(message: string): void {
  process.stderr.write(`${process.stderr.isTTY ? CLEAR_LINE : ""}${message}\n`);
}

let lastStatus = "";

/** A passing state: in place on a terminal, and in a log a line for each change. An empty one ends it. */
export function showStatus(status: string): void {
  const { isTTY, columns } = process.stderr;
  if (isTTY) process.stderr.write(CLEAR_LINE + status.slice(0, (columns || 80) - 1));
  else if (status && status !== lastStatus) say(status);
  lastStatus = status;
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Text from a project or a file name, with the characters that a terminal would obey written out. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

/** Rows as lines, with their columns aligned. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const pad = (cell: string, column: number) => cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

/** Shows how far long work has come: in place on a terminal, and as an occasional line in a log. */
export class Progress {
  readonly #label: string;
  readonly #total: number;
  readonly #noun: string;
  #done = 0;
  #shownAt = performance.now();

  constructor(label: string, total: number, noun = "file") {
    this.#label = label;
    this.#total = total;
    this.#noun = noun;
  }

  advance(): void {
    this.#done++;
    const { isTTY } = process.stderr;
    if (performance.now() - this.#shownAt < (isTTY ? SECOND / 10 : 2 * SECOND)) return;
    this.#shownAt = performance.now();
    const line = `${this.#label}: ${this.#done} of ${count(this.#total, this.#noun)}`;
    process.stderr.write(isTTY ? CLEAR_LINE + line : `${line}\n`);
  }

  end(): void {
    if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  }
}
