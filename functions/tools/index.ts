import ai from "./ai.ts";
import browse from "./browse.ts";
import diagnostics from "./diagnostics.ts";
import drafts from "./drafts.ts";
import files from "./files.ts";
import git from "./git.ts";
import jobs from "./jobs.ts";
import knowledge from "./knowledge.ts";
import members from "./members.ts";
import projects from "./projects.ts";
import runtime from "./runtime.ts";
import sources from "./sources.ts";
import terminals from "./terminals.ts";
import tests from "./tests.ts";
import waves from "./waves.ts";

/** In the order in which tools are listed. */
export const groups = [
  browse,
  projects,
  files,
  sources,
  knowledge,
  diagnostics,
  git,
  drafts,
  members,
  jobs,
  tests,
  waves,
  runtime,
  terminals,
  ai,
];

export const allTools = groups.flatMap((group) => group.tools);
