// A call with an OAuth token, against the same call with an API token.
import { KiB } from "../../../shared/base/limits.ts";
import { newApp } from "../../edge/oauth/app.ts";
import { startGateway } from "../support/gateway.ts";
import { race, side, VERSIONS } from "../support/mcp.ts";
import { rtlText } from "../support/rtl.ts";

export default async function oauth({ scratch }) {
  await using gateway = await startGateway(scratch);
  const { projectId } = await gateway.newProject([["top.sv", rtlText(0, KiB)]]);
  const { access_token } = await (await newApp(gateway)).connect();
  const read = (server) =>
    side(server, VERSIONS[0], "tools/call", [
      {
        name: "workspace_files_read",
        arguments: { projectId, path: "top.sv" },
      },
    ]);
  const withOAuth = await read({ ...gateway, headers: { authorization: `Bearer ${access_token}` } });
  return [
    {
      name: "1 KiB read, OAuth token : API token",
      atLeast: 0.8,
      ...(await race(withOAuth, await read(gateway))),
    },
  ];
}
