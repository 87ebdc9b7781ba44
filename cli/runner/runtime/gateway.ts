import type { z } from "zod";
import { MINUTE, SECOND } from "../../../shared/base/limits.ts";
import type { Peer } from "../../../shared/runtime/peer.ts";
import {
  authorKey,
  type GATEWAY_METHODS,
  type RUNNER_METHODS,
  type ShellAuthor,
} from "../../../shared/runtime/protocol.ts";
import type { Shell } from "./activity.ts";

type Methods = typeof GATEWAY_METHODS;
type Input<Name extends keyof Methods> = z.output<Methods[Name]["input"]>;

export const REPLY_TIMEOUT = MINUTE;

/** What a runtime's folder asks of its workspace. */
export class Gateway {
  /** False for a gateway of the first release, which knows no authors. */
  isCurrent = false;
  readonly #peer: Peer<typeof RUNNER_METHODS, Methods>;

  constructor(peer: Peer<typeof RUNNER_METHODS, Methods>) {
    this.#peer = peer;
  }

  async pull(input: Input<"pull">) {
    const pulled = await this.#peer.call("pull", input, REPLY_TIMEOUT);
    this.isCurrent = pulled.knowsAuthors === true;
    return pulled;
  }

  report(input: Input<"report">) {
    return this.#peer.call("report", input, REPLY_TIMEOUT);
  }

  /** Undefined if nothing was saved, since the user of one of the shells has lost access. The first is named as the author. */
  async save(changes: Input<"save">["changes"], shells: Shell[], unit: string | undefined) {
    const saved = await this.#peer.call("save", { changes, by: authorsOf(shells), unit }, REPLY_TIMEOUT);
    return endDenied(shells, saved.denied ?? []) ? undefined : saved;
  }

  /** Ends the shells whose users have lost access. True if there was one. */
  async checkAccess(shells: Shell[]): Promise<boolean> {
    const by = authorsOf(shells);
    return by.length > 0 && endDenied(shells, (await this.#peer.call("standing", { by }, 5 * SECOND)).denied);
  }
}

const authorsOf = (shells: Shell[]) => [
  ...new Map(shells.flatMap(({ authors }) => authors).map((each) => [authorKey(each), each])).values(),
];

function endDenied(shells: Shell[], denied: ShellAuthor[]): boolean {
  const keys = new Set(denied.map(authorKey));
  for (const shell of shells.filter(({ authors }) => authors.some((each) => keys.has(authorKey(each))))) {
    shell.isDenied = true;
    shell.kill();
  }
  return denied.length > 0;
}
