// Tables, the cells that many of them share, and the link to their next page.
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { Button, LinkButton, Time } from "./components.tsx";

export { Records, Table } from "../views/table.tsx";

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
