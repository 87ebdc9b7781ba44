// How a Git server lists its refs over HTTP: in version 0 of the protocol at once, in version 2 when it is asked.
import { Buffer } from "node:buffer";
import { BRANCHES, isObjectId } from "../objects/names.ts";
import { DELIMITER, FLUSH, lines, PacketReader, type Refusal, textOf } from "../wire/pkt-line.ts";

type Reply = AsyncGenerator<Uint8Array, void>;

const LS_REFS = Buffer.concat([
  lines(["command=ls-refs"]),
  DELIMITER,
  lines([`ref-prefix ${BRANCHES}`]),
  FLUSH,
]);

/** The commit of each branch, and in version 0 what the server can do. `advertisement` is the reply to `info/refs`, and `post` sends a command to `service`. */
export async function listBranches(
  service: string,
  advertisement: Reply,
  post: (command: Uint8Array) => Reply,
  malformed: Refusal,
): Promise<{ branches: Map<string, string>; capabilities: string[] }> {
  const { texts, flushes } = await readWhole(advertisement, malformed);
  const hasHeader = texts[0] === `# service=${service}`;
  let refs = texts.slice(Number(hasHeader));
  // Only version 2 may leave the header out. Even an empty list of refs has a flush of its own.
  if (refs[0] === "version 2") refs = (await readWhole(post(LS_REFS), malformed)).texts;
  else if (!hasHeader || (refs.length === 0 && flushes < 2)) throw malformed("it lists no refs");

  const branches = new Map<string, string>();
  for (const line of refs) {
    // Capabilities follow the first ref after a NUL, and version 2 may add attributes after a space.
    const [id = "", name] = line.split(/[ \0]/, 2);
    if (id === "shallow") continue;
    if (!isObjectId(id) || !name) throw malformed("a line is no ref");
    if (name.startsWith(BRANCHES) && !name.endsWith("^{}")) branches.set(name.slice(BRANCHES.length), id);
  }
  return { branches, capabilities: refs[0]?.split("\0")[1]?.split(" ") ?? [] };
}

/** A reply must end in a flush, or one that was cut short would pass for a listing with fewer branches. */
async function readWhole(reply: Reply, malformed: Refusal) {
  const reader = new PacketReader(reply, malformed);
  const texts: string[] = [];
  let flushes = 0;
  let payload;
  try {
    while (await reader.hasMore()) {
      payload = await reader.next();
      if (payload) texts.push(textOf(payload));
      else flushes++;
    }
  } finally {
    await reply.return();
  }
  if (payload || flushes === 0) throw malformed("a listing is cut short");
  return { texts, flushes };
}
