import { expect, test } from "vitest";
import { expectUsable, signedInPage } from "../support/browser.ts";
import { newOrganization } from "../support/gateway.ts";
import { installed, withSlack } from "./helpers.ts";

const world = withSlack();
const textOf = (page) => page.locator("main").innerText();

test("an administrator copies the manifest, and installs through Slack or with a token", async () => {
  const { slack, gateway } = world;
  const organization = await newOrganization(gateway.origin);
  const page = await signedInPage(organization);
  await page.getByRole("navigation").getByRole("link", { name: "Slack" }).click();
  const manifest = JSON.parse(await page.locator("pre").innerText());
  expect(manifest.features.slash_commands).toMatchObject([
    { command: "/bondpad", url: `${gateway.origin}/slack/events` },
  ]);

  slack.visitor = slack.newTeam();
  await page.getByRole("button", { name: "Add to Slack" }).click();
  const callback = await page.getByRole("link", { name: "Allow" }).getAttribute("href");
  expect(manifest.oauth_config.redirect_urls).toEqual([callback.split("?")[0]]);
  const elsewhere = await signedInPage(organization);
  await elsewhere.goto(callback);
  expect(await textOf(elsewhere)).toContain("another browser or session");
  await page.getByRole("link", { name: "Allow" }).click();
  await page.getByText(slack.visitor.id).waitFor();

  const second = slack.newTeam();
  for (const [token, shown] of [
    ["xoxb-wrong", "invalid_auth"],
    [` ${second.botToken} `, second.id],
  ]) {
    await page.getByLabel("Bot User OAuth Token").fill(token);
    await page.getByRole("button", { name: "Install", exact: true }).click();
    await page.getByText(shown).waitFor();
  }
  await expectUsable(page);
  await page.getByRole("button", { name: "Uninstall" }).first().click();
  await page.getByText("everyone must link again").waitFor();
  await page.getByRole("button", { name: "Uninstall" }).click();
  await page.getByText("Disconnected.").waitFor();
  expect((await organization.admin("slack/list")).teams).toHaveLength(1);

  const member = await signedInPage(organization, await organization.newPerson());
  expect((await member.goto(`${gateway.origin}/console/admin/slack`)).status()).toBe(403);
  await member.goto(`${gateway.origin}/console`);
  await member.getByRole("navigation").getByRole("link", { name: "Slack" }).click();
  await member.waitForURL("**/console/slack");
  expect(await textOf(member)).toContain("Installed in Silicon Chat");
});

test("a link names who will be linked, works once, and is revoked under Devices", async () => {
  const { user, organization } = await installed(world);
  const invitation = await user.type("link");
  const [url] = invitation.links;
  expect(invitation.response_type).toBe("ephemeral");
  const stranger = await signedInPage(await newOrganization(organization.origin));
  expect((await stranger.goto(url)).status()).toBe(404);

  const page = await signedInPage(organization);
  await page.goto(url);
  expect(await textOf(page)).toContain(
    `@designer (${user.id}) of the workspace Silicon Chat asks to work as owner@example.com`,
  );
  await expectUsable(page);
  await page.getByRole("button", { name: "Allow" }).click();
  expect((await invitation.inbox.at(1)).shown).toContain("owner@example.com");
  await page.getByText("Return to Slack").waitFor();
  expect((await page.goto(url)).status()).toBe(404);

  await page.goto(`${organization.origin}/console/devices`);
  expect(await textOf(page)).toMatch(/@designer in Silicon Chat Slack link\s+\d+ tools \(cloud.read\)/);
  await page.getByRole("button", { name: "Revoke @designer" }).click();
  await page.getByRole("button", { name: "Revoke", exact: true }).click();
  await page.getByText("Revoked.").waitFor();
  expect((await user.type("projects")).shown).toContain("not linked");

  const [denied] = (await user.type("link")).links;
  await page.goto(denied);
  await page.getByRole("button", { name: "Deny" }).click();
  await page.getByText("Nothing was shared").waitFor();
  expect((await page.goto(denied)).status()).toBe(404);
  const [late] = (await user.type("link")).links;
  await organization.sql("UPDATE records SET expires_at = expires_at - 600000 WHERE key LIKE 'slack-link:%'");
  expect((await page.goto(late)).status()).toBe(404);
  expect(await textOf(page)).toMatch(/over 10 minutes old.*Type \/bondpad link/);
  expect((await user.type("projects")).shown).toContain("not linked");
});
