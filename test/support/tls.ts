import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, inject, vi } from "vitest";
import { launch } from "./launch.ts";

/** For a whole test file: a gateway's `origin`, and `tls` for servers on localhost, which that gateway trusts. */
export function useTrustingGateway() {
  const world = {};
  beforeAll(async () => {
    const folder = mkdtempSync(join(inject("scratch"), "tls-"));
    const request =
      "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout key -out cert";
    execFileSync("openssl", request.split(" "), { cwd: folder, stdio: "ignore" });
    world.tls = { key: readFileSync(join(folder, "key")), cert: readFileSync(join(folder, "cert")) };
    vi.stubEnv("NODE_EXTRA_CA_CERTS", join(folder, "cert"));
    const gateway = await launch(inject("scratch"), { BONDPAD_ALLOWED_HOSTS: "localhost" });
    vi.unstubAllEnvs();
    world.origin = gateway.origin;
    return () => gateway.stop();
  });
  return world;
}
