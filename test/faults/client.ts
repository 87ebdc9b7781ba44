// Several clients make a team, which always has one project: a deleted one is replaced.
import { succeeded } from "../support/http.ts";
import { EMPTY } from "./model.ts";

export class Client {
  #line;
  #history;
  #team;
  #last = {};

  constructor(line, history, random, team) {
    this.#line = line;
    this.#history = history;
    this.#team = team;
    this.random = random;
  }

  /** For a call that takes no generation. */
  ask = async (name, args, key) => {
    const call = { name, args: { projectId: this.project.projectId, ...args }, key, basis: { ...this.view } };
    this.#last = await this.#history.make(this.#line, this.random, call);
    if (this.#last.error?.code.startsWith("PROJECT_")) this.project.isGone = true;
    return this.#last;
  };

  call = (name, args, key) => this.ask(name, { generation: this.view.generation, ...args }, key);
  change = (name, args) => this.call(name, args, this.random.uuid());

  async step(actions) {
    await this.#sitDown();
    const code = this.#last.error?.code ?? "";
    // On a protected project a client tries a few more calls first, all of which must fail.
    if (code === "NDA_PROJECT_PROTECTED" && this.random.chance(0.3)) await this.ask("console.unprotect");
    if (!this.view || code.endsWith("_CONFLICT") || this.random.chance(0.3)) await this.#list();
    if (this.view) await this.random.weighted(actions)(this);
  }

  /** Reads the whole of the team's project, so that the history ends with all that was written. */
  async readAll(readings) {
    do {
      await this.#sitDown();
      await this.ask("console.unprotect");
      await this.#list();
    } while (this.project.isGone);
    for (const read of readings) await read(this);
  }

  async #list() {
    const { files, generation, manifestVersion } = await this.ask("workspace.files.list");
    if (!files) return;
    const versions = Object.fromEntries(files.map(({ path, version }) => [path, version]));
    this.view = { files: versions, generation, manifestVersion };
  }

  async #sitDown() {
    const team = this.#team;
    const taken = team.project;
    if ((!taken || (await taken).isGone) && team.project === taken) team.project = this.#newProject();
    const project = await team.project;
    if (project !== this.project) this.view = undefined;
    this.project = project;
  }

  async #newProject() {
    const call = { name: "projects.create", args: { name: "Chip" }, key: this.random.uuid() };
    const { projectId, slug } = succeeded(await this.#history.make(this.#line, this.random, call));
    const project = { projectId, slug, states: [EMPTY], isGone: false };
    this.#team.projects.add(project);
    return project;
  }
}
