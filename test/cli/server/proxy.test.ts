import { once } from "node:events";
import { type IncomingHttpHeaders, request, type RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { acceptedHostnames } from "../../../cli/base/address.ts";
import { clientAddress, trustedProxies } from "../../../cli/server/client-address.ts";
import { startProxy } from "../../../cli/server/proxy.ts";
import { MiB } from "../../../shared/base/limits.ts";
import { serveHttp } from "../../support/listen.ts";
import { statusOf } from "../mock-servers.ts";

async function proxyTo(upstream: RequestListener): Promise<string> {
  const proxy = await startProxy("127.0.0.1", 0, await serveHttp(upstream), trustedProxies());
  onTestFinished(() => proxy.stop());
  return proxy.origin;
}

test("forgeable headers are dropped, the client's address is set, and Host is kept", async () => {
  let seen: IncomingHttpHeaders = {};
  const origin = await proxyTo(({ headers }, response) => ((seen = headers), response.end()));
  await statusOf(origin, "/", {
    host: "rtl.example",
    authorization: "Bearer kept",
    "MF-Original-URL": "https://other.example/",
    "CF-Connecting-IP": "192.0.2.1",
    "X-Forwarded-For": "192.0.2.1",
  });
  expect(seen).toEqual({
    host: "rtl.example",
    authorization: "Bearer kept",
    "cf-connecting-ip": "127.0.0.1",
    connection: "keep-alive",
  });
});

test.each([
  ["an untrusted caller", "192.0.2.9", "198.51.100.1", "192.0.2.9"],
  ["a trusted proxy", "::ffff:127.0.0.1", "198.51.100.1", "198.51.100.1"],
  ["what its caller claimed", "127.0.0.1", "10.0.0.1, 203.0.113.7,198.51.100.1", "198.51.100.1"],
  ["two trusted proxies", "fd00::1", "203.0.113.7, 2001:db8::5, 10.0.0.8", "2001:db8::5"],
  ["no header", "127.0.0.1", "", "127.0.0.1"],
  ["an entry that is no address", "127.0.0.1", "203.0.113.7, unknown", "127.0.0.1"],
])("the client's address, given %s", (_, peer, forwardedFor, client) => {
  expect(clientAddress(peer, forwardedFor, trustedProxies("127.0.0.1, 10.0.0.0/24,fd00::/8"))).toBe(client);
});

test.each(["0.0.0.0/0", "::/0", "10.0.0.0/33", "10.0.0.0/", "localhost", "true"])(
  "%s cannot be trusted",
  (entry) => {
    expect(() => trustedProxies(entry)).toThrow(`--trust-proxy cannot use ${entry}.`);
  },
);

test("Miniflare's own routes and CONNECT never reach it", async () => {
  const upstream = vi.fn<RequestListener>((_, response) => response.end());
  const origin = await proxyTo(upstream);
  for (const path of [
    "/cdn-cgi/x",
    "/a/../cdn-cgi/x",
    "//cdn-cgi/x",
    "/%63dn-cgi/x",
    `${origin}/cdn-cgi/x`,
  ]) {
    expect(await statusOf(origin, path)).toBe(404);
  }
  const [reply] = await once(
    request(origin, { method: "CONNECT", path: new URL(origin).host }).end(),
    "connect",
  );
  expect(reply.statusCode).toBe(405);
  expect(upstream).not.toHaveBeenCalled();
});

test("bodies stream both ways", async () => {
  const origin = await proxyTo((incoming, response) => incoming.pipe(response));
  const sending = request(origin, { method: "POST" });
  sending.write("first ");
  const [reply] = await once(sending, "response");
  sending.end("second");
  expect(await text(reply)).toBe("first second");
});

test("a reply that breaks off breaks off for the client too", async () => {
  const origin = await proxyTo((_, response) => response.write("half", () => response.destroy()));
  await expect(fetch(origin).then((reply) => reply.text())).rejects.toThrow(/terminated|fetch failed/);
});

test("a refusal that comes before the body is read reaches the client", async () => {
  const origin = await proxyTo((_, response) => response.writeHead(413).end("too large"));
  const reply = await fetch(origin, { method: "POST", body: Buffer.alloc(16 * MiB) });
  expect([reply.status, await reply.text()]).toEqual([413, "too large"]);
});

test("a server that does not answer is reported as unavailable", async () => {
  const reply = await fetch(await proxyTo((incoming) => incoming.destroy()));
  expect(await reply.json()).toMatchObject({ error: { code: "UNAVAILABLE", applied: "maybe" } });
});

test("any Host is accepted only on a wildcard address without a public URL", () => {
  const loopback = ["localhost", "127.0.0.1", "[::1]"];
  expect(acceptedHostnames({ port: 0 })).toEqual(loopback);
  expect(acceptedHostnames({ port: 0, host: "2001:db8::1" })).toEqual([...loopback, "[2001:db8::1]"]);
  expect(acceptedHostnames({ port: 0, host: "::", publicUrl: "https://a.example:8443" })).toEqual([
    ...loopback,
    "a.example",
  ]);
  expect(acceptedHostnames({ port: 0, host: "0.0.0.0" })).toBeUndefined();
});
