import type { z } from "zod";
import { counted } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { list } from "../../tools/jobs.ts";
import { Empty } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { type PageProps, type Project, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { NextPage, Records, TimeCell } from "../ui/table.tsx";
import { draftLabel, JobBadge, jobUrl, titleOf, withoutAuthority } from "./parts.tsx";
import { runtimeCard, runtimeForms } from "./runtime.tsx";
import { StartForm } from "./start.tsx";

const NoAuthority = ({ project }: { project: Project }) => (
  <Empty>
    Jobs analyze, synthesize and simulate this design. They are for its owners, and for editors who may run
    jobs. An owner can allow that under <a href={projectUrl(project, "members")}>Members</a>.
  </Empty>
);

function JobList({ c, project, found }: PageProps & { found: z.output<typeof list.output> }) {
  return (
    <>
      <StartForm project={project} />
      <Records
        caption="Jobs"
        headings={["Job", "State", "Engine", "Cost", "Submitted"]}
        empty="No jobs in the last 30 days."
      >
        {found.jobs.map((job) => (
          <tr>
            <td class="prose">
              <a href={jobUrl(project, job.jobId)}>{titleOf(job)}</a>{" "}
              <span class="hint">{draftLabel(job)}</span>
              {job.summary && <p class="hint excerpt">{job.summary}</p>}
            </td>
            <td>
              <JobBadge job={job} />
            </td>
            <td>{job.engine}</td>
            <td class="nowrap">{counted(job.credits, "credit")}</td>
            <TimeCell value={job.createdAt} />
          </tr>
        ))}
      </Records>
      <NextPage c={c} cursor={found.nextCursor} />
    </>
  );
}

async function showJobs(c: EdgeContext) {
  const project = await projectOf(c);
  const found = await runIn(c, project, list, queryOf(c, "cursor")).catch(withoutAuthority);
  const runtime =
    project.role && (await runtimeCard(c, project, found !== undefined && !project.ndaProtected));
  const jobs = found ? <JobList c={c} project={project} found={found} /> : <NoAuthority project={project} />;
  return projectPage(c, project, { tab: "Jobs" }, [jobs, runtime]);
}

export const jobListPage = pageWithForms("/jobs", showJobs, Object.values(runtimeForms));
