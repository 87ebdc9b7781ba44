import { createServer } from "node:http";
import { listen } from "../../support/listen.ts";

/** Where a client's redirect lands. `answers` collects the query of each. */
export async function redirectReceiver() {
  const answers = [];
  const server = createServer((request, response) => {
    if (request.url.startsWith("/callback"))
      answers.push(new URL(request.url, "http://127.0.0.1").searchParams);
    response.setHeader("content-type", "text/plain").end("Connected");
  });
  return { answers, url: `http://127.0.0.1:${await listen(server)}/callback` };
}
