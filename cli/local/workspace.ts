import type { Project } from "../../shared/access/projects.ts";
import { CallError } from "../../shared/base/errors.ts";
import type { JsonObject } from "../../shared/base/json.ts";
import { DAY } from "../../shared/base/limits.ts";
import { logFault } from "../../shared/base/log.ts";
import { complete, workOf } from "../../shared/base/pacer.ts";
import type { Action } from "../../shared/call/action.ts";
import type { Admission, Call } from "../../shared/call/messages.ts";
import { Cursor } from "../../shared/call/paging.ts";
import { perform } from "../../shared/call/perform.ts";
import type { PortableContext } from "../../shared/edge/actions/portable.ts";
import { Outlines } from "../../shared/sources/outlines.ts";
import type { Quota } from "../../shared/storage/quota.ts";
import { notSupportedHere } from "../base/unsupported.ts";
import { FolderFiles } from "./files/folder-files.ts";
import { MAX_FILES } from "./files/listing.ts";
import { LocalRepository } from "./git/repository.ts";
import { type LocalJobOptions, LocalJobs } from "./jobs.ts";
import { LOCAL_IDS } from "./project.ts";
import { type LocalState, openState } from "./state.ts";

const QUOTA: Quota = {
  fileCount: MAX_FILES,
  byteLength: Number.MAX_SAFE_INTEGER,
  bytesBesideFiles: () => 0,
  refuse: (reason) =>
    new CallError("STORAGE_LIMIT_EXCEEDED", `${reason} List what is generated in .gitignore.`),
};

function refuseDraft(): never {
  throw notSupportedHere("bondpad mcp has no drafts. Leave draft out, and work on a Git branch.");
}

const NO_DRAFTS = {
  getOpen: refuseDraft,
  filesOf: refuseDraft,
  filesToChange: refuseDraft,
  byteLength: () => 0,
};

/** Does for a local folder what a Workspace object does for a project. */
export class LocalWorkspace {
  readonly #files: FolderFiles;
  readonly #git: LocalRepository;
  readonly #state: LocalState;
  readonly #jobs: LocalJobs;
  readonly #context: Omit<PortableContext, "call" | "cursor">;
  readonly #cursorSecret = crypto.randomUUID();
  #alarm: NodeJS.Timeout | undefined;
  #alarms = Promise.resolve();

  constructor(root: string, { projectId, slug }: Project, options: LocalJobOptions) {
    const files = new FolderFiles(root);
    const git = new LocalRepository(root, files);
    const jobs = new LocalJobs(options, (action, call) => this.#perform(action, call));
    const state = openState(projectId, jobs, (due) => this.#setAlarm(due));
    const principal: Admission = {
      ...LOCAL_IDS,
      projectId,
      projectSlug: slug,
      projectState: "active",
      author: git.author,
      via: "bondpad mcp",
      workspaceBytes: null,
      inConsole: false,
      isLocal: true,
      ownsProject: true,
    };
    const workspace = { ...state, files, git, drafts: NO_DRAFTS, outlines: new Outlines(files) };
    this.#context = { principal, workspace, quota: QUOTA };
    [this.#files, this.#git, this.#state, this.#jobs] = [files, git, state, jobs];
    // Takes up what a process that was killed left behind.
    if (options.runsJobs) this.#setAlarm(Date.now());
  }

  async call(action: Action<PortableContext>, call: Call): Promise<JsonObject> {
    const { generation } = this.#state.guard.checkGeneration(call.generation);
    if (action.name === "jobs.estimate") await this.#jobs.requireEngineFor(call.args.operation);
    if (action.name === "tests.result") this.#jobs.helpWith(String(call.args.runId), this.#state);
    await this.#files.catchUp();
    this.#git.forget();
    const result = await this.#perform(action, call).finally(() => this.#git.forget());
    return action.home === "workspace" ? { projectId: call.projectId, generation, ...result } : result;
  }

  async close(): Promise<void> {
    await this.#alarms;
    await this.#jobs.stop(this.#state);
  }

  #perform(action: Action<PortableContext>, call: Call): Promise<JsonObject> {
    const scope = { tool: action.name, userId: LOCAL_IDS.userId, projectId: call.projectId, generation: 1 };
    const cursor = new Cursor(this.#cursorSecret, scope, call.args);
    return perform(
      action,
      { ...this.#context, call, cursor },
      {
        database: this.#state.database,
        receipts: this.#state.receipts,
        change: (work) =>
          workOf(() => this.#files.allOrNothing(() => this.#git.saving(action.name, () => complete(work)))),
        // The policy is fixed for the life of the process, and there is no audit log.
        checkAgain: () => undefined,
        auditRead: () => undefined,
      },
    );
  }

  #setAlarm(due: number): void {
    const ring = () => {
      this.#alarms = this.#alarms
        .then(this.#state.runTimers)
        .catch((error: unknown) => logFault(error, { task: "alarm" }));
    };
    clearTimeout(this.#alarm);
    this.#alarm = setTimeout(ring, Math.min(Math.max(due - Date.now(), 0), DAY)).unref();
  }
}
