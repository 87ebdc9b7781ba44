// What a Git client sends, in version 0 of the protocol, which every client speaks.
import { MAX_REFS } from "../branches.ts";
import { NO_OBJECT } from "../objects/formats.ts";
import { isObjectId } from "../objects/names.ts";
import { malformed, type PacketReader } from "../wire/pkt-line.ts";
import type { RefUpdate } from "./ref-updates.ts";

const MAX_LINES = 10 * MAX_REFS;

export async function readFetch(reader: PacketReader) {
  const wanted = await reader.section(MAX_LINES);
  const offers = await reader.section(MAX_LINES);
  const sent = [...wanted, ...offers];
  const ids = { want: new Set<string>(), have: new Set<string>(), shallow: new Set<string>() };
  let depth: number | undefined;
  for (const line of sent) {
    const [word, value = ""] = line.split(" ");
    const isId = isObjectId(value);
    if (isId && (word === "want" || word === "have" || word === "shallow")) ids[word].add(value);
    else if (word === "deepen" && /^[1-9]\d{0,9}$/.test(value)) depth = Number(value);
    else if (line !== "done") throw malformed("a fetch holds an unknown line");
  }
  return {
    wish: { wants: [...ids.want], haves: [...ids.have], shallow: [...ids.shallow], depth },
    done: sent.includes("done"),
    /** A shallow fetch first asks only where history will be cut. */
    negotiates: offers.length > 0,
    capabilities: sent[0]?.split(" ").slice(2) ?? [],
  };
}

export async function readPush(reader: PacketReader) {
  const updates: RefUpdate[] = [];
  const capabilities: string[] = [];
  const ifAny = (id: string) => (id === NO_OBJECT ? undefined : id);
  for (const line of await reader.section(MAX_REFS)) {
    // A shallow clone may push, as long as the project has the history that its commits need.
    if (line.startsWith("shallow ")) continue;
    const [, from, to, name, asked] = /^([0-9a-f]{40}) ([0-9a-f]{40}) ([^\0 ]+)(?:\0(.*))?$/.exec(line) ?? [];
    if (!from || !to || !name) throw malformed("a push holds an unknown line");
    updates.push({ name, from: ifAny(from), to: ifAny(to) });
    if (updates.length === 1) capabilities.push(...(asked?.split(" ") ?? []));
  }
  const options = capabilities.includes("push-options") ? await reader.section(100) : [];
  return { updates, capabilities, options };
}
