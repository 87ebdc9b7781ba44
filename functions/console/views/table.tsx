import type { Child } from "hono/jsx";
import { Empty } from "./boxes.tsx";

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
