// The everyday jobs that a user can pick from a client's menu. They hold nothing of any project.

export interface PromptArgument {
  name: string;
  description: string;
  required: boolean;
}

export interface Prompt {
  name: string;
  title: string;
  description: string;
  arguments: PromptArgument[];
  /** It is offered only where all of these tools are. */
  needs: string[];
  /** A step that names another tool depends on `has`. */
  steps: (has: (...tools: string[]) => boolean) => (string | false)[];
}

type Has = Parameters<Prompt["steps"]>[0];

const inDraft = (has: Has) =>
  has("drafts_submit")
    ? " Work in a draft: pass draft, a name that you choose, from the first change on."
    : "";

const handOver = (has: Has, what: string) =>
  has("drafts_submit")
    ? `Submit the draft with drafts_submit. Its body says ${what}. Give me the url.`
    : `Tell me ${what}.`;

const moduleArgument = { name: "module", description: "The module's name", required: true };

export const PROMPTS: Prompt[] = [
  {
    name: "mend_test",
    title: "Mend a failing test",
    description: "Find why a test fails, fix the design and test the fix.",
    arguments: [{ name: "symptom", description: "The test that fails, or what goes wrong", required: false }],
    needs: ["tests_run", "workspace_files_view", "workspace_files_edit"],
    steps: (has) => [
      "Run the tests with tests_run, and read the failure. If nothing fails, say so and stop.",
      has("jobs_run", "git_history", "waves_compare") &&
        "If git_history has a commit at which the test passed, jobs_run the target with and without that ref, and waves_compare the two.",
      has("jobs_run", "waves_trace") &&
        "While the cause is unclear, jobs_run the target and waves_trace a wrong value back from the time of the failure.",
      `Read the code with workspace_files_view, and make the smallest change that mends the cause with workspace_files_edit.${inDraft(has)} If the test itself seems wrong, ask me before you change it.`,
      "Run all the tests again with the change.",
      handOver(has, "what the cause was, what you changed and what was tested"),
    ],
  },
  {
    name: "review_draft",
    title: "Review a draft",
    description: "Read a draft's change and its checks, and say whether it is fit to merge.",
    arguments: [{ name: "draft", description: "The draft's name", required: true }],
    needs: ["drafts_review", "workspace_files_view"],
    steps: (has) => [
      "Read every page of drafts_review: warnings, comments, conflicts, checks and patch.",
      "Read the code around each change with workspace_files_view, in the draft. Look at resets, widths, signedness, clock crossings and handshakes, and for any test that was weakened.",
      has("tests_run") && "If checks are missing or not current, run tests_run in the draft.",
      "Change nothing. Give me your findings, worst first, each with its path and line. End with what no check covers, and whether you would merge it.",
    ],
  },
  {
    name: "explain_module",
    title: "Explain a module",
    description: "Explain what a module does, how to drive it and where it is used.",
    arguments: [moduleArgument],
    needs: ["sources_outline", "workspace_files_view"],
    steps: (has) => [
      "Get its parameters, ports, instances and users from sources_outline, and read it with workspace_files_view.",
      has("sources_trace") && "Where it is unclear what drives an output, ask sources_trace.",
      "Change nothing. Explain its purpose, its interface and timing, its clocks and resets, its states and what it assumes of its inputs. Cite paths and lines, and mark what you only infer.",
    ],
  },
  {
    name: "write_testbench",
    title: "Write a testbench",
    description: "Write a self-checking testbench for a module, and run it.",
    arguments: [moduleArgument, { name: "focus", description: "What it should check most", required: false }],
    needs: ["sources_outline", "workspace_files_view", "workspace_files_apply", "tests_list", "tests_run"],
    steps: (has) => [
      "Read the module with sources_outline and workspace_files_view. If tests_list has a testbench, follow its folder, name and style.",
      `Create the testbench with workspace_files_apply, as a write with fileVersion null.${inDraft(has)}`,
      "Cover reset, ordinary use and the corner cases. Take expected values from what the module is meant to do, and compare with !==. Call $fatal on a mismatch or a time-out. Print PASS only at the end, then call $finish.",
      "Run it with tests_run. If it finds a fault in the design, keep the check and leave the design as it is.",
      handOver(has, "what is checked, what is not, and any fault that you found"),
    ],
  },
];
