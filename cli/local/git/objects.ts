import { readFileSync } from "node:fs";
import {
  type GitObject,
  OBJECT_TYPES,
  type Objects,
  type ObjectType,
  parseTree,
} from "../../../shared/git/objects/formats.ts";
import { isObjectId } from "../../../shared/git/objects/names.ts";
import { ifPossible } from "../../base/files.ts";
import { notSupportedHere } from "../../base/unsupported.ts";
import { CatFile } from "./cat-file.ts";
import { type Git, requireExactNames } from "./program.ts";

export class CheckoutObjects implements Objects {
  readonly #git: Git;
  /** In a shallow clone, the commits whose parents are left out. */
  readonly #shallow: string;
  #headers: CatFile | undefined;
  #contents: CatFile | undefined;

  constructor(git: Git) {
    this.#git = git;
    this.#shallow = ifPossible(() => readFileSync(git.commonFile("shallow"), "utf8")) ?? "";
  }

  describe(id: string) {
    return isObjectId(id)
      ? headerOf((this.#headers ??= new CatFile(this.#git, "--batch-check")).ask(id))
      : undefined;
  }

  startingWith(digits: string): string[] {
    return this.#git
      .run(["rev-parse", `--disambiguate=${digits}`])
      .split("\n")
      .filter(isObjectId);
  }

  lacksParentsOf(commit: string): boolean {
    return this.#shallow.includes(commit);
  }

  read(id: string): GitObject {
    this.#contents ??= new CatFile(this.#git, "--batch");
    const header = headerOf(this.#contents.ask(id));
    if (!header)
      throw notSupportedHere(`This checkout lacks the object ${id}. Fetch the whole history with Git.`);
    const { type, size } = header;
    const bytes = this.#contents.take(size);
    if (type !== "commit" || !this.lacksParentsOf(id)) return { type, bytes };
    const orphaned = bytes.toString("latin1").replace(/^(tree \w+\n)(?:parent \w+\n)*/, "$1");
    return { type, bytes: Buffer.from(orphaned, "latin1") };
  }

  write(type: ObjectType, bytes: Uint8Array): string {
    if (type === "tree") requireExactNames(parseTree(bytes).map(({ name }) => name));
    return this.#git.run(["hash-object", "-w", "-t", type, "--stdin"], { input: bytes }).trim();
  }

  close(): void {
    this.#headers?.close();
    this.#contents?.close();
  }
}

function headerOf(line: string) {
  const [, named, size] = line.split(" ");
  const type = OBJECT_TYPES.find((each) => each === named);
  return type && { type, size: Number(size) };
}
