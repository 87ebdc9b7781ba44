import type { z } from "zod";
import type { OptionName } from "./options.ts";

/** A part of a job's result, as the command line, the console and Slack show it. All of it is plain text. */
export interface Section {
  title: string;
  note?: string;
  /** Each is a label, with a value or with names from the design. */
  rows?: [string, string | string[]][];
  names?: string[];
}

/** How a job's sources are chosen. */
export interface SourceRules {
  /** Its default top is a testbench, further tops run beside that, and `SYNTHESIS` is not defined. */
  simulates: boolean;
  /** It gets the data files that the sources open. */
  readsData: boolean;
  /** Checkers that `bind` puts into the design count, and are `skipped` if they are left out. */
  binds: boolean;
  /** `FORMAL` is defined in the place of `SYNTHESIS`, and without a file list every bound checker is compiled. */
  isFormal?: true;
}

export interface JobKind<Report extends z.ZodRawShape = z.ZodRawShape> {
  /** Its label in the console. */
  title: string;
  /** For a sentence such as "To compare uart_top costs…", if its name is no verb. */
  verb?: string;
  /** Its command on the command line. A kind without one runs only as a target. */
  command?: { name: string; description: string };
  /**
   * In the order in which they are offered, with the price of each MiB of sources that is begun.
   * One marked `plainVerilog` comes last for a design that uses modern SystemVerilog. One that `lacks` an
   * option is not offered for a job that sets it.
   */
  engines: Record<string, { credits: number; plainVerilog?: true; lacks?: OptionName[] }>;
  /** `all` gives the job a copy of every file, in place of the sources under a top module. */
  sources: SourceRules | "all";
  /** The arguments that it takes beside the common ones. With `against`, a job in a draft compares with its base. */
  options?: OptionName[];
  /** Set if it cannot run without a second design. */
  defaultAgainst?: "HEAD";
  /** Set if `against` gives it only the lines that have changed, and no second design. */
  comparesLines?: true;
  /** The fields that it adds to `jobs.result`. An engine may leave any of them out. */
  report: Report;
  describe(report: { [Field in keyof Report]?: z.output<Report[Field]> }): Section[];
}

export const defineJobKind = <Report extends z.ZodRawShape>(kind: JobKind<Report>) => kind;

/** What an engine adds to its verdict, for a kind. */
export type ReportOf<Kind extends JobKind> = Parameters<Kind["describe"]>[0];
