// Calls that make each tool do its work, and a view of a project that shows what a call did to it.
import { succeeded } from "../support/gateway.ts";
import { submissionFor, submitJob } from "../support/job-calls.ts";

const TEXT =
  "module top(input hidden_port, output y);\n  assign y = hidden_port; // hidden remark\nendmodule\n";
const FILES = { "top.sv": TEXT, "unnamed.txt": "Notes.\n" };
const MARKS = {
  text: "hidden remark",
  ports: "hidden_port",
  names: "unnamed.txt",
  commits: "Hidden subject",
};

export async function newScene(organization) {
  const project = await organization.newProject(FILES);
  const must = async (tool, args) => succeeded(await project.call(tool, args));
  const file = async (path = "top.sv") => ({
    path,
    fileVersion: (await must("workspace.files.stat", { path })).version,
  });
  async function commit() {
    await must("git.stage", { paths: ["."] });
    return (await must("git.commit", { message: MARKS.commits })).commit;
  }
  return { ...project, must, file, commit, head: await commit() };
}

export async function stateOf({ sql, must, call }) {
  // A project is erased in the background, and answers here until then.
  const { error, state } = await call("projects.get");
  if (error || state === "deleting") return { isGone: true };
  const saved = await sql("SELECT path, sha256 FROM files JOIN blobs ON blobs.id = blob_id");
  const { branch, head, entries } = await must("git.status");
  const [details, members, jobs, drafts, settings, { source }] = await Promise.all(
    [
      "projects.get",
      "members.list",
      "jobs.list",
      "drafts.list",
      "workspace.settings.get",
      "projects.source.get",
    ].map((tool) => must(tool)),
  );
  return {
    files: new Map((saved.rows ?? saved).map(({ path, sha256 }) => [path, sha256])),
    branch,
    head,
    staged: entries.filter(({ index }) => index).length,
    name: details.name,
    source,
    members: members.members.length,
    jobs: jobs.jobs.length,
    drafts: drafts.drafts.map(({ state }) => state).join(),
    settings: settings.settingsVersion,
  };
}

/** What a reply gives away of the project. */
export const revealed = (reply) =>
  Object.entries(MARKS).flatMap(([name, mark]) =>
    JSON.stringify(reply).includes(mark) ? [`shows ${name}`] : [],
  );

export function changesBetween({ files: before, ...was }, { files: after, ...now }) {
  if (now.isGone) return ["ends the project"];
  const gone = [...before.keys()].filter((path) => !after.has(path));
  const added = [...after.keys()].filter((path) => !before.has(path));
  const moved = gone.some((from) => added.some((to) => before.get(from) === after.get(to)));
  const did = {
    renames: moved,
    deletes: !moved && gone.length > 0,
    creates: !moved && added.length > 0,
    modifies: [...before].some(([path, version]) => (after.get(path) ?? version) !== version),
    switches: was.branch !== now.branch,
    commits: was.branch === now.branch && was.head !== now.head,
    stages: now.staged > was.staged,
    [`makes a draft ${now.drafts}`]: was.drafts !== now.drafts,
    "sets the source": Boolean(now.source && !was.source),
    "removes the source": Boolean(was.source && !now.source),
    "adds a member": now.members > was.members,
    "removes a member": now.members < was.members,
    ...Object.fromEntries(
      ["name", "jobs", "settings"].map((key) => [`changes ${key}`, was[key] !== now[key]]),
    ),
  };
  return Object.keys(did).filter((effect) => did[effect]);
}

const edits = [{ oldText: "assign y =", newText: "assign y = ~" }];
const OPS = {
  write: async () => ({ path: "new.sv", content: "// New.\n", fileVersion: null }),
  edit: async ({ file }) => ({ ...(await file()), edits }),
  rename: async ({ file }) => ({ ...(await file()), newPath: "moved.sv" }),
  delete: ({ file }) => file(),
};
const change = async (scene, op, rest) =>
  scene.must(`workspace.files.${op}`, { ...(await OPS[op](scene)), ...rest });
/** One probe for each thing that can happen to a file. */
const forEachOp = (probe) => Object.keys(OPS).map((op) => (scene) => probe(scene, op));

async function onBranch(scene, op) {
  const { branch } = await scene.must("git.status");
  await scene.must("git.switch", { branch: "side", create: true });
  await change(scene, op);
  await scene.commit();
  await scene.must("git.switch", { branch });
}

const SOURCE = { provider: "github", remoteUrl: "https://github.com/team/chip", executionMode: "cloud" };
const draft = "idea";
const inDraft = (args) => async (scene) => (await change(scene, "edit", { draft }), { draft, ...args });
const edited = (args) => async (scene) => (await change(scene, "edit"), args);
const job = async ({ call }) => ({ jobId: await submitJob(call, { top: "top" }) });
async function cancelledJob(scene) {
  const args = await job(scene);
  await scene.must("jobs.cancel", args);
  return { ...args, waitSeconds: 10 };
}
const [path, top] = ["top.sv", "top"];

/** Each probe sets a scene up and gives the arguments. A tool's first probe shows its own work. */
export const PROBES = {
  ...Object.fromEntries(Object.entries(OPS).map(([op, probe]) => [`workspace.files.${op}`, probe])),
  "workspace.files.apply": forEachOp(async (scene, op) => ({ changes: [{ op, ...(await OPS[op](scene)) }] })),
  "workspace.changes.undo": forEachOp(async (scene, op) => {
    await change(scene, op);
    return { changeId: (await scene.must("workspace.changes.list")).changes[0].changeId };
  }),
  "workspace.files.read": { path },
  "workspace.files.stat": { path },
  "workspace.files.view": { files: [{ path }] },
  "workspace.settings.update": async ({ must }) => ({
    patch: { rtl: { top } },
    settingsVersion: (await must("workspace.settings.get")).settingsVersion,
  }),
  "projects.update": { name: "Another" },
  "projects.source.set": SOURCE,
  "projects.source.remove": async ({ must }) => (await must("projects.source.set", SOURCE), {}),
  "projects.delete": {},
  "sources.search": { query: "assign" },
  "sources.replace": async ({ file }) => ({
    query: "assign y =",
    replacement: "assign y = ~",
    files: [await file()],
  }),
  "sources.outline": { module: top },
  "sources.trace": { module: top, signal: "y" },
  search: { query: "assign" },
  fetch: ({ projectId }) => ({ id: `${projectId}/${path}` }),
  "diagnostics.append": {
    records: [
      {
        id: crypto.randomUUID(),
        time: new Date().toISOString(),
        code: "FAULT",
        severity: "error",
        source: "test",
        message: "A fault.",
      },
    ],
  },
  "git.show": ({ head }) => ({ commit: head }),
  "git.show.file": ({ head }) => ({ commit: head, path }),
  "git.diff": edited({ path }),
  "git.patch": edited({}),
  "git.blame": { path },
  "git.stage": edited({ paths: ["."] }),
  "git.unstage": { paths: ["."] },
  "git.commit": async (scene) => {
    await change(scene, "edit");
    await scene.must("git.stage", { paths: ["."] });
    return { message: "Invert" };
  },
  "git.switch": forEachOp(async (scene, op) => (await onBranch(scene, op), { branch: "side" })),
  "git.merge": forEachOp(
    async (scene, op) => (await onBranch(scene, op), { ref: "side", fastForwardOnly: op !== "edit" }),
  ),
  "git.restore": [
    async (scene) => (await change(scene, "edit"), { files: [await scene.file()] }),
    async (scene) => (await change(scene, "delete"), { files: [{ path, fileVersion: null }] }),
  ],
  "drafts.review": inDraft(),
  "drafts.submit": inDraft({ title: "Invert" }),
  "drafts.update": inDraft(),
  "drafts.discard": inDraft(),
  "drafts.merge": forEachOp(async (scene, op) => {
    await change(scene, op, { draft });
    return { draft, draftVersion: (await scene.must("drafts.review", { draft })).draftVersion };
  }),
  "members.set": async ({ organization }) => ({
    userId: (await organization.newPerson()).userId,
    role: "viewer",
  }),
  "members.remove": async ({ newMember }) => ({ userId: (await newMember("viewer")).userId }),
  "jobs.estimate": { top },
  "jobs.submit": async ({ must }) => submissionFor(await must("jobs.estimate", { top })),
  "jobs.run": { top, waitSeconds: 0 },
  "tests.run": { waitSeconds: 0 },
  "jobs.status": job,
  "jobs.cancel": job,
  "jobs.result": cancelledJob,
  "tests.result": async ({ must }) => ({
    runId: (await must("tests.run", { waitSeconds: 0 })).runId,
    waitSeconds: 0,
  }),
};

/** These need a provider, a shell or an engine's output, so their effects are not seen here. */
export const UNOBSERVED = `git.transfer drafts.publish providers.installations
  providers.repositories jobs.artifact jobs.waveform jobs.log waves.sample waves.find
  waves.compare waves.trace runtime.start runtime.resume terminals.open terminals.read terminals.write
  terminals.resize terminals.close terminals.run ai.connections.setup ai.connections.remove ai.models.list ai.chat`.split(
  /\s+/,
);
