import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** Starts a server on loopback for the length of one test, and gives its port. */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

/** The same for a plain HTTP server with this listener. Gives its origin. */
export const serveHttp = async (listener) => `http://127.0.0.1:${await listen(createServer(listener))}`;
