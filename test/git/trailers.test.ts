import { expect, test } from "vitest";
import { appOf, withTrailers } from "../../shared/git/trailers.ts";
import { newCheckout } from "../support/git.ts";

const checkout = newCheckout();
const SCISSORS = `# ${"-".repeat(24)} >8 ${"-".repeat(24)}`;

test.each([
  ["a subject like a trailer", "fifo: mend it", "App", ["Via: App"]],
  ["other trailers", "Mend\n\nSigned-off-by: A\n", "App", ["Signed-off-by: A", "Via: App"]],
  ["a name with lines", "Mend", "App\n\nMerged-by: B\u2028x", ["Via: App Merged-by: B x"]],
  ["a message with the same trailers", "Mend\n\nvia : Other\nMerged-by: B", "App", ["Via: App"]],
  ["a message that Git would cut short", `Mend\n\nNote: x\n${SCISSORS}\nmore`, "App", ["Via: App"]],
])("Git reads the right trailers after %s", (_, message, app, trailers) => {
  checkout.commit({}, `${withTrailers(message, { Via: app })}\n`);
  expect(checkout.git("log", "-1", "--format=%(trailers:only)").split("\n")).toEqual(trailers);
});

test("the console and local MCP name no app, and leave a message as it is", () => {
  expect([{ inConsole: true }, { isLocal: true }, {}].map((how) => appOf({ via: "App", ...how }))).toEqual([
    undefined,
    undefined,
    "App",
  ]);
  expect(withTrailers("Mend\n\nVia: x\n\n", { Via: undefined })).toBe("Mend\n\nVia: x\n\n");
});
