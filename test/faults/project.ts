// The one project of a part that keeps its own account of it, in place of the model.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../../shared/base/hash.ts";
import { succeeded } from "../support/http.ts";

const MAX_TRIES = 100;

export const linesOf = (text = "") => text.split("\n").filter(Boolean);

/** `files` maps paths to texts, which are committed. */
export async function openProject(site, files) {
  const { world, history } = site;
  const random = site.randomFor("calls");
  const line = site.disturbed(await world.connect(false));
  const make = (name, args, rest) => history.make(line, random, { name, args, ...rest });
  const { projectId } = succeeded(await make("projects.create", { name: "Chip" }, { key: random.uuid() }));
  site.projects.add({ projectId });

  /** These three insist. `ask` is for a call that takes no generation. */
  const ask = (name, args) => make(name, { projectId, ...args }, { insists: true });
  const call = (name, args) => ask(name, { generation: 1, ...args });
  const change = (name, args) =>
    make(name, { projectId, generation: 1, ...args }, { key: random.uuid(), insists: true });

  /** Makes the files of `after` from those of `before`, unless one has changed meanwhile. */
  function save(before, after) {
    const paths = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
    const changes = paths.map((path) => ({
      path,
      fileVersion: before[path] === undefined ? null : sha256(before[path]),
      ...(after[path] === undefined ? { op: "delete" } : { op: "write", content: after[path] }),
    }));
    return change("workspace.files.apply", { changes });
  }

  /** Gives whether it was saved. Undefined deletes. */
  async function replace(path, before, after) {
    const reply = await save({ [path]: before }, { [path]: after });
    return (
      !["FILE_VERSION_CONFLICT", "FILE_NOT_FOUND"].includes(reply.error?.code) && Boolean(succeeded(reply))
    );
  }

  async function commit(message, paths = ["."]) {
    succeeded(await change("git.stage", { paths }));
    return succeeded(await change("git.commit", { message })).commit;
  }

  async function whileProtected(probe) {
    const { error } = await make("admin.projects.nda", { projectId, protected: true });
    try {
      if (!error) await probe();
    } finally {
      while ((await make("console.unprotect", { projectId })).error) await sleep(20);
    }
  }

  /** An actor that protects the project while `probe` tries it. That breaks off transfers, as an outage does. */
  const protector = (probe) => [1, (own) => history.outage(() => whileProtected(() => probe(own)))];

  if (files) succeeded(await save({}, files));
  return {
    projectId,
    token: line.token,
    first: files && (await commit("First")),
    ask,
    call,
    change,
    /** A change that does not insist. */
    attempt: (name, args, key = random.uuid()) => make(name, { projectId, generation: 1, ...args }, { key }),
    save,
    replace,
    commit,
    protector,
    texts: async () => succeeded(await ask("download.texts")).texts,
  };
}

/** A step that is repeated until it first gets through, so that even a short run has done it. */
export function surelyOnce(step) {
  let hasWorked = false;
  return async (random) => {
    for (let tries = 1; ; tries++) {
      if (await step(random)) hasWorked = true;
      if (hasWorked) return;
      assert(tries < MAX_TRIES, "A step never gets through.");
      await sleep(10 * tries);
    }
  };
}
