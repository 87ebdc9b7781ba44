import { byteSize } from "../../../shared/base/limits.ts";
import { formatCount } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getUsage } from "../../admin/organization.ts";
import { getIdentity } from "../../tools/browse.ts";
import { Badge, Card, Fact } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { isAdminRole, page } from "../ui/layout.tsx";
import { SuccessNotice } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";
import { NextPage, Table } from "../ui/table.tsx";
import { creditCards, creditsForm } from "./credits.tsx";

const PATH = "/console/usage";

async function showUsage(c: EdgeContext) {
  const { projectCount, maxProjects, quota, projects, nextCursor } = await run(
    c,
    getUsage,
    queryOf(c, "cursor"),
  );
  const { organization } = await run(c, getIdentity);
  return page(
    c,
    { title: "Usage", section: PATH },
    <>
      <SuccessNotice c={c} />
      <Card
        title="Limits"
        description="A change that would pass a limit is refused whole. Administrators set the storage limit in the tool policy, and the deployment's operator sets the others."
      >
        <dl>
          <Fact label="Projects">
            {formatCount(projectCount)} of {formatCount(maxProjects)}
          </Fact>
          <Fact label="Storage per project">
            {byteSize(quota.byteLength)}, with its Git history and open drafts
          </Fact>
          <Fact label="Files per project">{formatCount(quota.fileCount)}</Fact>
        </dl>
      </Card>
      <Table
        caption="Storage by project"
        headings={["Project", "Files", "Their size", "Git history", "Drafts", "Of its limit"]}
        empty="You have no projects yet."
      >
        {projects.map(
          ({ name, slug, ndaProtected, fileCount, byteLength, gitByteLength, draftByteLength }) => (
            <tr>
              <th scope="row">
                {name} {ndaProtected && <Badge tone="warning">NDA</Badge>}
                <p class="hint">{slug}</p>
              </th>
              <td>{formatCount(fileCount)}</td>
              <td class="nowrap">{byteSize(byteLength)}</td>
              <td class="nowrap">{byteSize(gitByteLength)}</td>
              <td class="nowrap">{byteSize(draftByteLength)}</td>
              <td>
                <Share
                  used={Math.max(
                    share(byteLength + gitByteLength + draftByteLength, quota.byteLength),
                    share(fileCount, quota.fileCount),
                  )}
                />
              </td>
            </tr>
          ),
        )}
      </Table>
      <NextPage c={c} cursor={nextCursor} />
      {isAdminRole(organization.role) && (await creditCards(c, projects))}
    </>,
  );
}

export const usagePage = pageWithForms(PATH, showUsage, [creditsForm]);

const share = (used: number, limit: number) => (used >= limit ? 1 : used / limit);

function Share({ used }: { used: number }) {
  const percent = used > 0 && used < 0.01 ? "<1%" : `${Math.floor(used * 100)}%`;
  return (
    <span class="actions nowrap">
      <meter value={used} high={0.9} aria-hidden="true" />
      {percent}
    </span>
  );
}
