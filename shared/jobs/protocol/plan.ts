// What a job is told and what it reports, as the gateway and the runner both see it.
import { z } from "zod";
import { changedLines } from "../../coverage/report.ts";
import { dumpChoice } from "../../waves/dump.ts";
import { ENGINE_NAMES, KIND_NAMES, reportFields } from "../kinds/index.ts";
import { jobOptions } from "../kinds/options.ts";

export const MAX_DIAGNOSTICS = 500;
export const MAX_MESSAGE_LENGTH = 1000;
export const MAX_ARTIFACTS = 16;
export const MAX_ARTIFACT_BYTES = 8 * 1024 * 1024;
/** An indexed waveform travels, and is stored, in parts of this size. */
export const WAVEFORM_PART_BYTES = 2 * 1024 * 1024;

/** What is too long for an artifact is cut after a whole line. */
export const artifactLength = (bytes: Uint8Array): number =>
  bytes.length <= MAX_ARTIFACT_BYTES
    ? bytes.length
    : bytes.lastIndexOf(10, MAX_ARTIFACT_BYTES - 1) + 1 || MAX_ARTIFACT_BYTES;

export const jobDiagnostic = z.object({
  severity: z.enum(["error", "warning", "info"]),
  code: z.string().max(100),
  /** The engine's message alone, without the source line that it may quote. */
  message: z.string().max(MAX_MESSAGE_LENGTH),
  /** A path in the project, or null for the design as a whole. */
  path: z.string().max(1024).nullable(),
  line: z.int().nullable(),
  column: z.int().nullable(),
});
export type JobDiagnostic = z.output<typeof jobDiagnostic>;

export const MAX_SKIPPED = 30;

/** Something that could change a job's answer, and was left out. */
export const skip = z.object({
  /** A few words, which a summary can list. */
  what: z.string().max(200),
  /** A sentence or two, with what would bring it in. */
  why: z.string().max(600),
});
export type Skip = z.output<typeof skip>;

const command = z.object({
  /** For `bash -c`. */
  line: z.string(),
  /** Where it starts. The project's root is the empty text. Every other path goes from that root. */
  cwd: z.string(),
  /** A glob for the JUnit files that it must write. */
  results: z.string().optional(),
  /** Globs for the files to keep. */
  artifacts: z.array(z.string()),
});
export type Command = z.output<typeof command>;

/**
 * The design that an engine is to read. Every path is the project's own.
 * A field with a default may be absent from a stored plan, or from the plan of an older gateway.
 */
const oneDesign = z.object({
  top: z.string(),
  /** In the order in which they must be compiled. */
  sources: z.array(z.string()),
  /** Those of `sources` whose modules serve only where no other source declares the name. */
  libraries: z.array(z.string()).default([]),
  /** By file, the units that it declares and that another compiled file gives instead. */
  shadowed: z.record(z.string(), z.array(z.string())).default({}),
  /** By file and name, the includes that a simulator's own search might take from another file. */
  includes: z.record(z.string(), z.record(z.string(), z.string())).default({}),
  /** Modules that a simulation elaborates beside `top`, such as Xilinx's `glbl`. */
  otherTops: z.array(z.string()).default([]),
  /** The timescale for sources that set none, as in `1ns/1ps`. */
  timescale: z.string().optional(),
  /** The folders from which a data file's name may start, best first. A simulation runs in the first. */
  dataFolders: z.array(z.string()).default([]),
  /** The file that each name in the sources was found to mean. */
  dataNames: z.record(z.string(), z.string()).default({}),
  includeDirs: z.array(z.string()),
  defines: z.record(z.string(), z.string()),
  parameters: z.record(z.string(), z.string()),
  plusargs: z.array(z.string()),
  /** Source text that declares the vendor cells of `rtl.blackboxes`, or the empty text. */
  stubs: z.string(),
  /** The modules that `top` may reach, so that an engine can name those that it did not elaborate. */
  modules: z.array(z.string()),
  /** Whether the sources call `$dumpvars` themselves. */
  dumpsWaveform: z.boolean(),
  passPattern: z.string().optional(),
  failPattern: z.string().optional(),
  pathDelays: z.boolean().optional(),
  passOn: z.literal("finish").optional(),
  /** The file that a simulation's output must equal. */
  expect: z.string().optional(),
  /** False if no waveform is wanted, even from a testbench that dumps one. */
  dump: z.boolean().optional(),
  /** What to record in place of the testbench's own dump. An earlier runner takes only a boolean in `dump`. */
  dumpChoice: z.object(dumpChoice.shape).optional(),
  /** For a job of the kind `command`, which gets every file. A link's content is its target. */
  command: command
    .extend({
      executables: z.array(z.string()),
      links: z.array(z.string()),
      /** The submodules whose files the project lacks, but for those that the target excludes. */
      submodules: z.array(z.string()).default([]),
    })
    .optional(),
  /** What a `.sby` task asks of a proof. */
  task: z
    .object({
      mode: z.enum(["prove", "bmc", "cover"]),
      depth: z.int(),
      /** The results that count as a pass, such as `fail`. */
      expects: z.array(z.string()),
      /** Whether inputs may change between the edges of even a single clock. */
      isMulticlock: z.boolean(),
      /** By source, the defines that it is read without. */
      unset: z.record(z.string(), z.array(z.string())),
      /** What is not done, and could turn the verdict. */
      omissions: z.array(z.string()),
    })
    .optional(),
  /** The versions of the engine that the result may be cached for. */
  engineVersions: z.array(z.string()).optional(),
  /** What the choice of sources left out. The gateway adds it to the engine's own list. */
  skipped: z.array(skip).default([]),
});

/** In a job's bundle, the files at `against` lie in this folder, which no project can have. */
export const AGAINST_FOLDER = ".git/against/";

export const design = oneDesign.extend({
  /** The kind's own arguments, if any were given. */
  options: jobOptions.omit({ against: true }).optional(),
  /** The design to compare with. `name` is how to call it in a sentence, and a draft's base has no `commit`. */
  against: z.object({ name: z.string(), commit: z.string().optional(), design: oneDesign }).optional(),
  /** For coverage, which lists them first. */
  changedLines: changedLines.optional(),
});
export type Design = z.output<typeof design>;

export const jobPlan = design.extend({
  operation: z.enum(KIND_NAMES),
  engine: z.enum(ENGINE_NAMES),
  timeoutSeconds: z.int(),
});
export type JobPlan = z.output<typeof jobPlan>;

export const verdict = z.object({
  /** False when the engine itself broke down or ran out of time, and so gave no verdict on the design. */
  completed: z.boolean(),
  /** True when the engine would not take the plan, and so never ran. */
  refused: z.boolean().optional(),
  /** True when a tool, a dependency or a simulator's plug-in is missing. `passed` is then null. */
  notRun: z.boolean().optional(),
  passed: z.boolean().nullable(),
  /** What the engine left out. A runner of the first release sends no list. */
  skipped: z.array(skip).max(MAX_SKIPPED).optional(),
  summary: z.string().max(2000),
  /** The diagnostics, the most important first. */
  diagnostics: z.array(jobDiagnostic).max(MAX_DIAGNOSTICS),
  ...reportFields,
  logEnd: z.string().max(4000).optional(),
  /** The log's lines around the first failure, then later ones that report a failure. */
  failureLines: z
    .array(z.object({ line: z.int(), text: z.string().max(300) }))
    .max(20)
    .optional(),
  /** When the first failure was printed, in the waveform's units. Absent unless the simulator itself told. */
  failureTime: z.int().min(0).optional(),
  /** Answers a plan's `dumpChoice`, which an earlier runner drops without a word. */
  knowsDumpChoice: z.boolean().optional(),
  /** The plan's `options` and `against` that the runner knows. An earlier runner drops the others without a word. */
  knownOptions: z.array(z.string().max(50)).max(50).optional(),
  /**
   * True if the same job would end the same way, so that its result may be cached. An engine sets it to
   * false after a time limit or a lack of memory, and the runner does if the engine's version has changed.
   */
  repeatable: z.boolean().optional(),
});
export type Verdict = z.output<typeof verdict>;
