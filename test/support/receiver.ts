import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { succeeded } from "./http.ts";
import { serveHttp } from "./listen.ts";

/**
 * A receiver on loopback, subscribed to a project. `answer` gives each request's status, and may wait.
 * `requests` holds all that arrived, and `taken` those that got 200. Each has passed the library's check.
 */
export async function subscribedReceiver(project, events, answer = async () => 200) {
  const [requests, taken] = [[], []];
  const origin = await serveHttp((request, response) => {
    void text(request).then(
      async (body) => {
        const received = {
          id: request.headers["webhook-id"],
          path: request.url,
          ...new Webhook(secret).verify(body, request.headers),
        };
        requests.push(received);
        const status = await answer(received);
        if (status === 200) taken.push(received);
        response
          .writeHead(status, { location: "/elsewhere", ...(status === 429 && { "retry-after": "600" }) })
          .end();
      },
      () => {},
    );
  });

  const { projectId, organization } = project;
  const url = `${origin}/events`;
  const { subscriptionId, secret } = succeeded(
    await organization.admin("subscriptions/create", { projectId, url, events }),
  );
  const admin = (path, body) =>
    organization.admin(`subscriptions/${path}`, { projectId, subscriptionId, ...body });
  return { requests, taken, secret, admin, log: async () => succeeded(await admin("deliveries")).deliveries };
}
