// The model checkers of ABC, which is part of the WebAssembly Yosys.
import { decode } from "../../../../shared/base/text.ts";
import { aigerOf } from "./model/aiger.ts";
import { FALSE, type Graph, TRUE, Unmodelled } from "./model/graph.ts";
import { firstSteps } from "./model/run.ts";
import type { Answer, Question, Solver } from "./model/solver.ts";
import { runInThread } from "./threads.ts";

/** Yosys starts ABC only for some logic to map, and wants that back. */
const INVERTER =
  "module \\m\nwire input 1 \\a\nwire output 2 \\y\ncell $_NOT_ \\n\nconnect \\A \\a\nconnect \\Y \\y\nend\nend\n";
/** ABC looks at the time only now and then. */
const GRACE_SECONDS = 3;

export const abcSolver =
  (graph: Graph, signal: AbortSignal): Solver =>
  async (question) => {
    const unanswered = { clearSteps: question.steps?.from ?? 0 };
    if (question.goal === FALSE) return { clearSteps: Infinity };
    if (question.goal === TRUE) return { run: { nodes: [], steps: [""] }, clearSteps: 0 };
    if (question.seconds <= 0) return unanswered;
    const late = AbortSignal.timeout(Math.ceil(question.seconds + GRACE_SECONDS) * 1000);
    try {
      return (await ask(graph, question, AbortSignal.any([signal, late]))) ?? unanswered;
    } catch (error) {
      if (signal.aborted || !late.aborted) throw error;
      return unanswered;
    }
  };

async function ask(graph: Graph, question: Question, signal: AbortSignal): Promise<Answer | undefined> {
  const { goal, steps, loose, seconds } = question;
  const { bytes, inputs, isFalse } = aigerOf(graph, goal, loose);
  if (isFalse) return { clearSteps: Infinity };
  // With its option for a first step, `bmc3` no longer says how far it got.
  const search = steps ? `bmc3 -g -F ${steps.to}` : "pdr";
  // Merging may leave no register, and the checkers want one. It may also make the goal a constant, which only bmc3 sees.
  const merging = question.merges ? "scorr;addflop;bmc3 -F 4 -T 1;" : "";
  const commands = `write_blif m.blif;read_aiger q.aig;${merging}${search} -T ${Math.ceil(seconds)};write_cex -a run;read_blif m.blif`;
  // The commands are given in line, since the WebAssembly build traps when a script file opens another file.
  const script = `read_rtlil m.il; abc -script +${commands.replaceAll(" ", ",")}`;
  const files = new Map<string, string | Uint8Array>().set("m.il", INVERTER).set("q.aig", bytes);
  const ran = await runInThread({ script, files, outputs: ["run"] }, signal);
  const said = decode(ran.stdout);

  const witness = ran.outputs.get("run");
  if (witness && / was asserted in frame /.test(said)) {
    // The first line is the registers' start, which is all zeros.
    const run = {
      nodes: inputs,
      steps:
        decode(witness)
          .match(/^[01]+/gm)
          ?.slice(1) ?? [],
    };
    if (!firstSteps(graph, run, [goal]).has(goal)) throw new Unmodelled("the solver's run does not replay");
    return { run, clearSteps: 0 };
  }
  if (/Explored all reachable states/.test(said)) return { clearSteps: Infinity };
  if (!steps) return /^(?:ABC: )?Property proved\./m.test(said) ? { clearSteps: Infinity } : undefined;
  const [, frames, limit] =
    /No output asserted in (\d+) frames\.( Resource limit reached \(timeout)?/.exec(
      said.slice(said.lastIndexOf("+ bmc3")),
    ) ?? [];
  return frames ? { clearSteps: Math.max(steps.from, Number(frames) - (limit ? 1 : 0)) } : undefined;
}
