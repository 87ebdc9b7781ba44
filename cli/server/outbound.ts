import { lookup } from "node:dns/promises";
import { readFileSync } from "node:fs";
import { listOf } from "../../shared/base/variables.ts";

/**
 * Where the Worker may connect. workerd checks each address after it resolves a name, so no name leads to
 * this machine or its network. The operator's allowed hosts count by the addresses that they have at the start.
 */
export async function outboundNetwork(allowedHosts: string | undefined) {
  const found = await Promise.all(listOf(allowedHosts).map(addressesOf));
  const ranges = found.flat().map(({ address, family }) => `${address}/${family === 4 ? 32 : 128}`);
  const extraCertificates = process.env.NODE_EXTRA_CA_CERTS
    ? readFileSync(process.env.NODE_EXTRA_CA_CERTS, "utf8")
    : "";
  const trustedCertificates =
    extraCertificates.match(/-----BEGIN CERTIFICATE-----[^]+?-----END CERTIFICATE-----/g) ?? [];
  return { allow: ["public", ...ranges], tlsOptions: { trustBrowserCas: true, trustedCertificates } };
}

function addressesOf(host: string) {
  return lookup(host.replace(/^\[(.*)\]$/, "$1"), { all: true }).catch(() => {
    throw new Error(
      `BONDPAD_ALLOWED_HOSTS names ${host}, which has no address. Give host names without a port.`,
    );
  });
}
