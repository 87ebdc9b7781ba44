// Reading goes on after what cannot be read, which is kept with its place and its names.
import { type Cursor, Unreadable } from "./cursor.ts";
import type { Unread } from "./syntax.ts";

const OPENER = /^(?:begin|fork|case[xz]?|randcase|function|task)$/;
const CLOSER = /^(?:end|join(?:_any|_none)?|endcase|endfunction|endtask)$/;
const UNIT_END = /^end(?:module|interface|package|program|primitive)$/;
const ITEM_START = /^(?:always(?:_comb|_ff|_latch)?|initial|assign|endgenerate)$/;

/** Whether a list of statements or items cannot go on here. */
export const isAtCloser = (cursor: Cursor): boolean =>
  cursor.isAtEnd || CLOSER.test(cursor.peek()) || UNIT_END.test(cursor.peek());

/** Steps over one statement or item, by its brackets and block keywords alone. */
export function skipStatement(cursor: Cursor): void {
  for (let [depth, from] = [0, cursor.index]; !cursor.isAtEnd;) {
    const text = cursor.peek();
    const endsBefore =
      text === "module" ||
      UNIT_END.test(text) ||
      (depth === 0 && (CLOSER.test(text) || ITEM_START.test(text)));
    if (endsBefore && cursor.index > from) return;
    if (OPENER.test(text) && !/^(?:wait|disable)$/.test(cursor.peek(-1))) depth++;
    cursor.skip();
    const closes = CLOSER.test(text);
    if (closes) cursor.label();
    if (closes) depth--;
    if (depth <= 0 && (closes || text === ";") && cursor.peek() !== "else") return;
  }
}

export function skipPast(cursor: Cursor, closer: string): void {
  while (!cursor.isAtEnd && !UNIT_END.test(cursor.peek()) && !cursor.accept(closer)) cursor.index++;
  cursor.label();
}

export function recovering<T>(cursor: Cursor, read: () => T): T | Unread {
  const from = cursor.index;
  try {
    // A macro that starts a statement most often is all of it, with no semicolon.
    if (cursor.peek()[0] === "`" && !/^(?:<?=|\[|\.|#)$/.test(cursor.peek(1))) {
      const reason = cursor.whyUnexpected();
      cursor.skip();
      if (cursor.peek() === "(") cursor.skip();
      return cursor.unread(from, reason);
    }
    return cursor.nested(read, 3);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const reached = cursor.index;
    cursor.index = from;
    // Going back behind what was read would read it again, at each level of nesting.
    do skipStatement(cursor);
    while (cursor.index < reached && !cursor.isAtEnd);
    return cursor.unread(from, error.reason);
  }
}
