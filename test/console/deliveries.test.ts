import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { eventually } from "../support/eventually.ts";
import { newProject } from "../support/gateway.ts";
import { listen } from "../support/listen.ts";
import { useTrustingGateway } from "../support/tls.ts";
import { follow, open } from "./project-pages.ts";

const world = useTrustingGateway();

test("a delivery over HTTPS that fails once says so, and when it is tried again", async () => {
  const project = await newProject({}, world.origin);
  const received = [];
  const server = createServer(world.tls, (request, response) => {
    void text(request).then((body) => {
      received.push([body, request.headers]);
      response.writeHead(received.length === 1 ? 503 : 200).end();
    });
  });
  const url = `https://localhost:${await listen(server)}/events`;
  const page = await open(project, "hooks");
  await page.getByLabel("URL").fill(url);
  await page.getByLabel("files.changed").check();
  await follow(page, "button", "Add subscription");
  const secret = await page.locator(".secret").innerText();
  await follow(page, "link", "Done");
  await follow(page, "link", url);

  await project.add({ "a.sv": "" });
  const row = () => eventually(() => page.reload().then(() => page.locator("main").innerText()));
  await row().toMatch(/Failed\s+1 attempt, last: 503\s+It is tried again at \d{4}-/);
  await project.sql("UPDATE deliveries SET due = 0; UPDATE timers SET due = 0 WHERE task LIKE 'deliver%'");
  await project.sql("ALARM");
  await row().toMatch(/Delivered\s+2 attempts/);
  expect(new Webhook(secret).verify(...received[1])).toMatchObject({ type: "files.changed" });
});
