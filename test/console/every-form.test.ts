// Crawls the console, and sends each form that it finds with bad values, stale, and twice.
// If a new form is never met or never accepted, add what it needs to form-scenes.ts.
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { expect, inject, test } from "vitest";
import { ownerSession } from "../access/review-helpers.ts";
import { filledIn, formsOf, unescaped } from "../support/forms.ts";
import { midMerge, wellFilled, withRunningRuntime } from "./form-scenes.ts";

/** What is posted with no signed-in person, or by a script. */
const OUTSIDE = /^\/console\/sign-(?:in|out)|\/(?:presence|waves\/tools)$/;

/** These take away what other forms need, so they are sent last, in this order. */
const LAST = `policy.save jobs.cancel
  drafts.runChecks drafts.update drafts.publish drafts.merge drafts.discard activity.undo activity.clear
  changes.abort-merge members.remove access.sign-out accounts.deactivate hooks.unsubscribe slack.uninstall
  settings.forget-source providers.disconnect runners.revoke settings.review settings.nda settings.reset settings.delete`.split(
  /\s+/,
);

/** No field takes this, not even the text of a file whose conflict is being resolved. */
const BAD = `<<<<<<< ours \0${"x".repeat(70_000)}`;
const PAGES_OF_A_KIND = 4;

/** Tables that change by themselves are left out, and so is the progress of jobs. */
const UNWATCHED = /^_|^sqlite_|audit|timer|deliver|event|outbox|lease|guard|outline|cache|estimate/;
const ONLY_COUNTED = /job|ledger|run/;

/** Gives a function that reads what an object stores. */
async function readerOf({ sql }) {
  const tables = (await sql("SELECT name FROM sqlite_master WHERE type = 'table'"))
    .map(({ name }) => name)
    .filter((name) => !UNWATCHED.test(name));
  const parts = await Promise.all(
    tables.map(async (table) => {
      const row = (await sql(`PRAGMA table_info(${table})`))
        .map(({ name }) => `quote("${name}")`)
        .join(" || ");
      return `(SELECT ${ONLY_COUNTED.test(table) ? "count(*)" : `group_concat(${row})`} FROM ${table}) AS "${table}"`;
    }),
  );
  return async () => (await sql(`SELECT ${parts.join()}`))[0];
}

const changedTables = (before, after) =>
  before.flatMap((tables, at) => Object.keys(tables).filter((name) => tables[name] !== after[at][name]));

/** What is stored once the work that a form set off, such as dispatching a job, has ended. */
async function atRest(stored) {
  for (let earlier = await stored(); ;) {
    await setTimeout(80);
    const later = await stored();
    if (isDeepStrictEqual(earlier, later)) return later;
    earlier = later;
  }
}

/** Finds the pages that show each form. */
function crawler(session, within, met) {
  const [seen, kinds, pages] = [new Set(), new Map(), new Map()];
  async function read(url) {
    const response = await session.get(url);
    const html = await response.text();
    expect(response.status, `the status of ${url}`).toBeLessThan(500);
    const forms = formsOf(html).filter(({ action }) => !OUTSIDE.test(action));
    for (const { name, action } of forms) {
      expect(name, `${url} has a form to ${action} that was not made with defineForm`).toBeDefined();
      met.add(action.split(/[?#]/)[0]);
      pages.set(name, new Set([url, ...(pages.get(name) ?? [])]));
    }
    const links = html
      .matchAll(/<a [^>]*href="(\/console[^"#]*|\?[^"#]*)/g)
      .map(([, href]) => unescaped(href));
    return {
      forms,
      links: [...links]
        .map((link) => (link.startsWith("?") ? url.split("?")[0] + link : link))
        .concat(response.headers.get("location") ?? []),
    };
  }
  async function crawl(url) {
    const kind = url.replace(/[\da-f]{8}[\w-]*|\d+|=[^&]*|(?<=files\/).*/g, "");
    if (seen.has(url) || kinds.get(kind) >= PAGES_OF_A_KIND || !within.test(url)) return;
    seen.add(url);
    kinds.set(kind, (kinds.get(kind) ?? 0) + 1);
    for (const link of (await read(url)).links) await crawl(link);
  }
  return { pages, read, crawl };
}

/** What a person would type: the scene's value, any text where one is required, or another name. */
function typing({ controls }, known = {}) {
  const textOf = ({ name, type, required, value, lastOption = "typed" }) =>
    known[name] ??
    (type === "radio" && required !== undefined ? value : undefined) ??
    ((required !== undefined && !value) || name === "name" ? lastOption : undefined);
  const fields = controls
    .filter(({ type }) => type !== "hidden")
    .map((control) => [control.name, textOf(control)]);
  return Object.fromEntries(fields.filter(([, text]) => text !== undefined));
}

async function outcomeOf(response) {
  const html = await response.text();
  const secrets = html.match(/class="secret">[^<]+/g);
  return { html, status: response.status, place: response.headers.get("location"), secrets };
}

/** Gives the refusal if the form was not accepted as it stands. */
async function tryForm({ session, stored, typed, definition, reload }, form) {
  const { name, ticket, ticketField } = form;
  const good = { ...typing(form, typed), formConfirmed: "true" };
  const send = async (values, which = form) =>
    outcomeOf(await session.post(which.action, filledIn(which, { ...good, ...values })));
  const otherTab = await reload();
  let before = await stored();
  async function expectRefused(why, values, which) {
    const outcome = await send(values, which);
    expect.soft(outcome.status, `${name}, ${why}`).toSatisfy((status) => status >= 400 && status !== 500);
    expect.soft(changedTables(before, await stored()), `${name}, ${why}`).toEqual([]);
    return outcome.html;
  }

  const typedInto = form.controls.filter(
    ({ tag, type }) => tag !== "button" && !["hidden", "checkbox", "radio"].includes(type),
  );
  for (const { name: field, id } of typedInto) {
    const html = await expectRefused(`a bad ${field}`, { [field]: BAD });
    const { controls = [] } =
      formsOf(html).find(
        (each) => each.name === name && isDeepStrictEqual(each.ticket.about, ticket.about),
      ) ?? {};
    const marked = controls.filter((control) => control["aria-invalid"]).map((control) => control.name);
    // Only a field with a label has a place for its mistake.
    const alert = /role="alert">[^<]{0,200}/.exec(html)?.[0];
    expect.soft(id ? marked : [field], `${name}: ${alert}`).toEqual([field]);
    for (const { name: other, type, value } of controls.filter(
      (control) => control.name !== field && control.name in good,
    ))
      expect.soft(value ?? "", `${name} keeps ${other}`).toBe(type === "password" ? "" : good[other]);
  }
  const withTicket = (change) => ({ [ticketField]: JSON.stringify({ ...ticket, ...change }) });
  for (const key of Object.keys(ticket.about).filter((each) => definition.takes.includes(each)))
    await expectRefused(`about a bad ${key}`, withTicket({ about: { ...ticket.about, [key]: BAD } }));

  const [label = "Gone"] = Object.keys(ticket.shown);
  const stale = await expectRefused(
    "stale",
    withTicket({ shown: { ...ticket.shown, [label]: { text: "something else", version: "other" } } }),
  );

  const first = await send();
  if (first.status >= 400) return /role="alert">[^]{0,300}/.exec(first.html)?.[0];
  expect.soft(stale.includes("was something else"), `${name} shows what changed`).toBe(true);
  const after = await atRest(stored);
  expect
    .soft(isDeepStrictEqual(after, before), `${name} stores its change`)
    .toBe(definition.effect === "read");
  const second = await send();
  expect.soft({ ...second, html: "" }, `${name}, sent twice`).toEqual({ ...first, html: "" });
  expect.soft(changedTables(after, await stored()), `${name}, sent twice`).toEqual([]);
  for (const secret of first.secrets?.join().match(/(?:bondpad_|whsec_)[\w+/=-]+/g) ?? [])
    expect(JSON.stringify(after)).not.toContain(secret);

  // The first tab has now really changed what the other one showed.
  before = after;
  const now = await reload(first.place);
  if (Object.keys(ticket.shown).length > 0 && now && !isDeepStrictEqual(now.ticket.shown, ticket.shown))
    await expectRefused("from another tab", {}, otherTab);
  return undefined;
}

test("every form refuses a bad value and a stale page, and acts once when it is sent twice", async () => {
  const { forms, routes } = await (await fetch(`${String(inject("origin"))}/test/forms`)).json();
  const untried = new Map(forms.map(({ name }) => [name, "No page showed it"]));
  const met = new Set();

  for (const makeScene of [wellFilled, midMerge, withRunningRuntime]) {
    const { project, start, within = /./, typed, before } = await makeScene();
    const { organization } = project;
    const session = await ownerSession(organization);
    const readers = await Promise.all([organization, project].map(readerOf));
    const { pages, read, crawl } = crawler(session, within, met);
    for (const url of start) await crawl(url);

    // The owner's own access must last, and so must the runner that is in use.
    const isSafe = ({ ticket: { about } }) =>
      about.userId !== organization.owner.userId && (!about.tokenId || about.name === "spare");
    const tried = new Set();
    const next = () =>
      [...pages.keys()]
        .filter((name) => untried.has(name) && !tried.has(name))
        .toReversed()
        .toSorted((a, b) => LAST.indexOf(a) - LAST.indexOf(b))[0];
    for (let name; (name = next());) {
      tried.add(name);
      await before?.(name);
      for (const url of pages.get(name)) {
        const form = (await read(url)).forms.find((each) => each.name === name && isSafe(each));
        if (!form) continue;
        async function reload(result) {
          if (result) await read(result);
          return (await read(url)).forms.find(
            (each) => each.name === name && isDeepStrictEqual(each.ticket.about, form.ticket.about),
          );
        }
        // A deleted project's workspace is erased in the background.
        const stored = () =>
          Promise.all(readers.slice(0, name === "settings.delete" ? 1 : 2).map((reader) => reader()));
        const definition = forms.find((each) => each.name === name);
        const refusal = await tryForm({ session, stored, typed, definition, reload }, form);
        if (refusal) untried.set(name, refusal);
        else if (untried.delete(name)) break;
      }
    }
  }

  expect.soft(Object.fromEntries(untried)).toEqual({});
  const isMet = (route) =>
    [...met].some((path) =>
      new RegExp(`^${route.replace(/:\w+(?:\{[^/]*\})?/g, "[^/]+").replace("/*", ".*")}$`).test(path),
    );
  expect(
    routes.filter((route) => route.startsWith("/console") && !OUTSIDE.test(route) && !isMet(route)),
  ).toEqual([]);
}, 240_000);
