// What a team in full use has stored, and the outside services that it points at.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { startMock } from "../../ai/mock.ts";
import { gitIn } from "../../support/git-program.ts";

export const IN_USE = join(import.meta.dirname, "fixtures", "in-use");
export const AI_KEY = "sk-of-the-fixture";
export const QUESTION = { provider: "openai", model: "gpt-5", messages: [{ role: "user", content: "Why?" }] };

// The stored key and subscription hold their addresses, so the ports are fixed.
const [AI_PORT, RECEIVER_PORT] = [18_461, 18_462];
export const RECEIVER_URL = `http://127.0.0.1:${RECEIVER_PORT}/events`;

export async function startServices() {
  const ai = await startMock(AI_PORT);
  ai.keys.add(AI_KEY);
  const events = [];
  const receiver = createServer((request, response) => {
    void text(request).then((body) => {
      events.push({ body, headers: request.headers });
      return response.end();
    });
  }).listen(RECEIVER_PORT, "127.0.0.1");
  await once(receiver, "listening");
  function stop() {
    ai.stop();
    receiver.close().closeAllConnections();
  }
  return { variables: ai.variables, events, stop };
}

export const remoteOf = ({ url, token }, projectId) =>
  `${url.replace("//", `//git:${token}@`)}/git/${projectId}`;

/** The refs of a clone that Git finds sound. Their IDs cover all of the history. */
export function clonedRefs(folder, server, projectId) {
  const git = gitIn(folder);
  git("clone", "--mirror", remoteOf(server, projectId), ".");
  git("fsck", "--full", "--strict");
  return git("show-ref");
}
