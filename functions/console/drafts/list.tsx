import { draftState } from "../../../shared/drafts/store/draft.ts";
import { listDrafts } from "../../tools/drafts.ts";
import { consoleHandler } from "../ui/app.tsx";
import { queryOf } from "../ui/fields.ts";
import { projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { NextPage, Records, TimeCell } from "../ui/table.tsx";
import { StateBadge, STATES } from "../views/draft-marks.tsx";
import { visible } from "../views/visible.tsx";
import { Person } from "./parts.tsx";

const NONE =
  "No drafts. An assistant begins one by passing draft to a tool that changes files, and asks for your review with drafts.submit.";

export const draftListPage = consoleHandler().get("/drafts", async (c) => {
  const project = await projectOf(c);
  const state = draftState.safeParse(c.req.query("state")).data;
  const found = await runIn(c, project, listDrafts, { ...queryOf(c, "cursor"), ...(state && { state }) });
  // Those that wait lead the first page, however old they are.
  const waiting =
    state || c.req.query("cursor")
      ? []
      : (await runIn(c, project, listDrafts, { state: "submitted" })).drafts;
  const drafts = new Map([...waiting, ...found.drafts].map((draft) => [draft.url, draft]));
  const filters = [["", "All"], ...Object.entries(STATES).map(([name, [label]]) => [name, label])];
  return projectPage(
    c,
    project,
    { tab: "Drafts" },
    <>
      <nav class="switch" aria-label="State">
        {filters.map(([name, label]) => (
          <a
            href={projectUrl(project, name ? `drafts?state=${name}` : "drafts")}
            aria-current={name === (state ?? "") ? "true" : undefined}
          >
            {label}
          </a>
        ))}
      </nav>
      <Records
        caption="Drafts"
        headings={["Draft", "State", "Updated"]}
        empty={state ? "No draft is in this state." : NONE}
      >
        {[...drafts.values()].map(({ draft, title, user, via, url, ...rest }) => (
          <tr>
            <td class="prose">
              <a href={new URL(url).pathname}>{visible(title ?? draft)}</a>
              <p class="hint">
                <code>{draft}</code> by <Person user={user.name || user.email} via={via} />
              </p>
            </td>
            <td>
              <StateBadge state={rest.state} />
            </td>
            <TimeCell value={rest.updatedAt} />
          </tr>
        ))}
      </Records>
      <NextPage c={c} cursor={found.nextCursor} />
    </>,
  );
});
