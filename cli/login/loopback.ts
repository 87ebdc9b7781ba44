// The port on this machine to which the browser brings the server's answer.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { SECOND } from "../../shared/base/limits.ts";
import { LOOPBACK } from "../base/address.ts";
import { CliError } from "../base/errors.ts";
import { count } from "../base/terminal.ts";

interface Callback {
  answer: URLSearchParams;
  response: ServerResponse;
}

/** `message` is never text from the request. */
function show(response: ServerResponse, status: number, message: string): Promise<void> {
  response.writeHead(status, {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": "default-src 'none'",
    "cache-control": "no-store",
  });
  const page = `<!doctype html><html lang="en"><meta name="color-scheme" content="light dark"><title>Bondpad</title><h1>Bondpad</h1><p>${message}</p></html>`;
  // A browser that has left already never finishes the reply.
  return new Promise((resolve) =>
    response.destroyed ? resolve() : response.once("close", resolve).end(page),
  );
}

export async function listenOnLoopback() {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, "listening");
  const address = server.address();
  if (!address || typeof address === "string") throw new Error("A TCP server has no port.");
  const redirectUri = `http://${LOOPBACK}:${address.port}/callback`;

  /** Any page or program can reach this port, so a request without the right `state` is refused and the wait goes on. */
  function waitForCallback(state: string, seconds: number): Promise<Callback> {
    return new Promise((resolve, reject) => {
      const late = `Nobody allowed access within ${count(seconds, "second")}. Run \`bondpad login\` again.`;
      setTimeout(() => reject(new CliError(late)), seconds * SECOND).unref();
      server.on("request", (request, response) => {
        const answer = URL.parse(request.url ?? "", redirectUri)?.searchParams;
        if (answer?.get("state") === state) resolve({ answer, response });
        else void show(response, 400, "This is not the login that the terminal is waiting for.");
      });
    });
  }

  return {
    redirectUri,
    /** Hands the answer to `use`, and tells the browser how that went. */
    async receive<T>(
      state: string,
      seconds: number,
      use: (answer: URLSearchParams) => Promise<T>,
    ): Promise<T> {
      const { answer, response } = await waitForCallback(state, seconds);
      try {
        const result = await use(answer);
        await show(response, 200, "You are logged in. Close this tab and return to the terminal.");
        return result;
      } catch (error) {
        await show(response, 400, "You are not logged in. The terminal says why.");
        throw error;
      }
    },
    close: () => server.close().closeAllConnections(),
  };
}
