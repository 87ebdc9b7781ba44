import { serveHttp } from "../../support/listen.ts";

/** Where a client's redirect lands. Like Claude's, it redirects again, to another origin. `answers` collects the query of each. */
export async function redirectReceiver() {
  const answers = [];
  const app = await serveHttp((_, response) =>
    response.setHeader("content-type", "text/plain").end("Connected"),
  );
  const origin = await serveHttp((request, response) => {
    if (request.url.startsWith("/callback"))
      answers.push(new URL(request.url, "http://127.0.0.1").searchParams);
    response.writeHead(307, { location: app }).end();
  });
  return { answers, url: `${origin}/callback` };
}
