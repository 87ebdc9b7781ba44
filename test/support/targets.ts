import { eventually } from "./eventually.ts";
import { succeeded } from "./http.ts";

/** Two targets, each with a testbench of its own. With `heldEngine("icarus")` each costs 2 credits. */
export const TWO_TESTS = {
  "fifo_tb.sv": "module fifo_tb; endmodule\n",
  "uart_tb.sv": "module uart_tb; endmodule\n",
  "bondpad.json": JSON.stringify({
    targets: {
      fifo_tb: { operation: "simulate", top: "fifo_tb" },
      uart_tb: { operation: "simulate", top: "uart_tb" },
    },
  }),
};

/** Ends a held engine's next jobs as they begin, each with the verdict given for its top module. */
export async function finishTests(engine, verdicts) {
  for (let left = Object.keys(verdicts).length; left > 0; left--) {
    const next = () => engine.runs.find((run) => !run.isFinished);
    await eventually(next).toBeDefined();
    const run = Object.assign(next(), { isFinished: true });
    run.finish(verdicts[run.job.plan.top]);
  }
}

/** Changes one testbench, so that its target is no longer cached. */
export async function touchTest({ call }, name) {
  const path = `${name}.sv`;
  const { version } = succeeded(await call("workspace.files.read", { path }));
  const edits = [{ oldText: "endmodule", newText: "wire w; endmodule" }];
  succeeded(await call("workspace.files.edit", { path, fileVersion: version, edits }));
}
