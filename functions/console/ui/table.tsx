// Tables, the cells that many of them share, and the link to their next page.
import type { Child } from "hono/jsx";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { Button, Empty, LinkButton, Time } from "./components.tsx";

interface TableProps {
  caption: string;
  /** A heading of "" is that of a column of buttons. */
  headings: readonly string[];
  /** What to say in place of the table when it has no rows. */
  empty?: string;
  /** The rows. */
  children?: Child;
}

const showsEmpty = ({ empty, children = [] }: TableProps) => empty && [children].flat().length === 0;

export function Table(props: TableProps) {
  if (showsEmpty(props)) return <Empty>{props.empty}</Empty>;
  return (
    <div class="table" role="group" aria-label={props.caption} tabindex={0}>
      <table>
        <caption class="visually-hidden">{props.caption}</caption>
        <thead>
          <tr>
            {props.headings.map((heading) => (
              <th scope="col">{heading || <span class="visually-hidden">Actions</span>}</th>
            ))}
          </tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </div>
  );
}

/** A table whose rows become stacked records on a narrow screen. */
export function Records(props: TableProps) {
  const table = <Table {...props} />;
  return showsEmpty(props) ? table : <div class="records">{table}</div>;
}

export const TimeCell = ({ value }: { value: string | number }) => (
  <td class="muted">
    <Time value={value} />
  </td>
);

/** The button of a row that ends or deletes the thing called `of`. */
export const RemoveButton = ({ verb, of }: { verb: string; of: string }) => (
  <Button variant="danger" aria-label={`${verb} ${of}`}>
    {verb}
  </Button>
);

/** A link to this page with `cursor` as its query parameter `name`, or nothing on the last page. */
export function NextPage(props: { c: EdgeContext; cursor: string | null | undefined; name?: string }) {
  if (!props.cursor) return null;
  const { pathname, searchParams } = new URL(props.c.req.url);
  searchParams.set(props.name ?? "cursor", props.cursor);
  return (
    <LinkButton rel="next" href={`${pathname}?${searchParams.toString()}`}>
      Next page
    </LinkButton>
  );
}
