// Has slang check the design. Where Bondpad's own additions may have caused an error, they go and slang reads again.
import type { JobDiagnostic, Skip } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping } from "../../../../shared/jobs/protocol/skipped.ts";
import { plainVerilogIn } from "./dialect.ts";
import {
  DESIGN,
  DIAGNOSTICS_FILE,
  formatPosition,
  type Inputs,
  type LocatedItem,
  READ,
  startOf,
} from "./inputs.ts";
import { notElaborated, PROBES, unfitForProbes, writeProbes } from "./probes.ts";
import { errorsIn, printedBy, slangDiagnostics } from "./slang-diagnostics.ts";
import { runInThread } from "./threads.ts";
import type { YosysResult } from "./yosys-thread.ts";

const WARNINGS =
  "-Wextra -Wno-case-redundant-default -Wno-empty-stmt -Wno-empty-member -Wno-int-bool-conv -Wno-invalid-source-encoding";
const SCRIPT = `${READ} --ast-compilation-only --ignore-initial ${WARNINGS} ${PROBES} ${DESIGN}`;
const MAX_READINGS = 8;

export interface Elaborated {
  ran: YosysResult;
  found: JobDiagnostic[];
  /** The modules that these parameters leave out. */
  unseen: string[];
  skipped: Skip[];
  /** Whether a use of a stub had to be left out, which a netlist would lack. */
  lacksCells: boolean;
}

/** Leaves `inputs` as slang last read them. */
export async function elaborate(inputs: Inputs, probed: string[], signal: AbortSignal): Promise<Elaborated> {
  let modules = probed;
  const read = async () => {
    const files = inputs.files().set(PROBES, writeProbes(modules));
    const ran = await runInThread({ script: SCRIPT, files, outputs: [DIAGNOSTICS_FILE] }, signal);
    const printed = printedBy(ran);
    const found = slangDiagnostics(printed, inputs);
    return { ran, printed, found, errors: errorsIn(found) };
  };
  const [misfits, binds]: [LocatedItem[], LocatedItem[]] = [[], []];
  const tried = new Set<string>();
  let last = await read();
  for (let count = 1; last.ran.ending === "failed" && count < MAX_READINGS; count++) {
    const plain = plainVerilogIn(inputs, last.errors).filter((path) => !tried.has(path));
    if (plain.length > 0) {
      const before = inputs.plainVerilog;
      inputs.plainVerilog = new Set([...before, ...plain]);
      for (const path of plain) tried.add(path);
      const next = await read();
      const others = new Set(inputs.job.plan.sources.filter((path) => !plain.includes(path)));
      const errorsThere = ({ errors }: typeof next) =>
        errors.filter(({ path, code }) => code === "syntax" && !others.has(path ?? "")).length;
      if (errorsThere(next) === 0 || errorsThere(next) < errorsThere(last)) last = next;
      else inputs.plainVerilog = before;
      continue;
    }
    if (last.errors.some(({ code }) => code === "syntax")) break;

    const unfit = unfitForProbes(modules, last.printed);
    modules = modules.filter((name) => !unfit.includes(name));
    const before = misfits.length + binds.length;
    for (const error of last.errors) {
      const at = inputs.itemAt(error);
      if (at && isBindElsewhere(at, inputs) && inputs.leaveOut(at)) binds.push(at);
      else if (at && error.code === "elaboration" && usesStub(at, inputs) && inputs.leaveOut(at))
        misfits.push(at);
    }
    if (unfit.length === 0 && misfits.length + binds.length === before) break;
    last = await read();
  }

  // What synthesis passes over may declare what the rest uses, or never end. Neither is against the language.
  const hasRegions = (path: string) => /(?:translate|synthesis)_off/.test(inputs.text(path));
  if (
    inputs.job.plan.operation === "analyze" &&
    last.errors.some(({ path }) => path !== null && hasRegions(path))
  ) {
    inputs.readsAll = true;
    const whole = await read();
    if (whole.ran.ending === "finished") last = whole;
  }

  const places = (items: LocatedItem[]) => items.map((item) => formatPosition(startOf(item))).join(", ");
  const skipped = [
    misfits.length > 0 &&
      skipping(
        "uses of black boxes that their stubs do not fit",
        `A stub's ports are guessed from its instances. Add a declaration of the cell to the project. At ${places(misfits)}.`,
      ),
    binds.length > 0 &&
      skipping(
        "bind statements for another top",
        `Their targets lie outside ${inputs.job.plan.top}. Name the top that they start from. At ${places(binds)}.`,
      ),
  ].filter((skip) => skip !== false);
  const unseen = notElaborated(modules, last.printed);
  return { ran: last.ran, found: last.found, unseen, skipped, lacksCells: misfits.length > 0 };
}

/** Whether a `bind` starts outside the top, as `bind tb.dut …` does when the top is not `tb`. */
function isBindElsewhere({ file: { code }, item, token }: LocatedItem, { job }: Inputs): boolean {
  const root = item.from + (code.at(item.from + 1) === "$root" ? 3 : 1);
  return (
    item.word === "bind" && token <= root && code.at(root + 1) === "." && code.name(root) !== job.plan.top
  );
}

/** An instance of a stub, or a reference into one. */
function usesStub({ file, item, token }: LocatedItem, { job }: Inputs): boolean {
  const isStub = (word: string) => job.plan.stubs.includes(` module ${word} `);
  if (isStub(item.word)) return true;
  const { code } = file;
  const dot = [token, token - 1, token + 1].find((at) => code.at(at) === ".");
  if (dot === undefined) return false;
  const instance = ` ${code.name(dot - 1)} (`;
  return file.items.some((each) => isStub(each.word) && file.words(each).join(" ").includes(instance));
}
