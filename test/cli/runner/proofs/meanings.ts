// Random properties, each with its meaning on a trace. The meanings follow the standard's definitions,
// attempt by attempt, and share nothing with the automata.

const range = (from, to) => Array.from({ length: Math.max(to - from + 1, 0) }, (_, at) => from + at);
const distinct = (list) => [...new Set(list)];

/** After the cycle `known`, every test holds: an attempt has failed when not even that lets it match. */
const test = (text, holds) => ({
  text,
  ends: (trace, at, known) =>
    at > known || holds(trace[at], trace[at - 1] ?? { a: 0, b: 0, c: 0 }) ? [at] : [],
});
const TESTS = [
  test("a", (now) => now.a),
  test("b", (now) => now.b),
  test("!c", (now) => !now.c),
  test("a || c", (now) => now.a || now.c),
  test("$rose(a)", (now, last) => now.a && !last.a),
  test("$fell(b)", (now, last) => !now.b && last.b),
  test("$stable(c)", (now, last) => now.c === last.c),
  test("$changed({a, b})", (now, last) => now.a !== last.a || now.b !== last.b),
  test("$past(b)", (_, last) => last.b),
];
const ANY = test("", () => true);

/** `ends` gives the cycles in which the matches from `at` end. One of no cycles ends before it starts. */
const delay = (first, min, max, second) => ({
  text: `(${first.text} ##${min === max ? min : `[${min}:${max === Infinity ? "$" : max}]`} ${second.text})`,
  ends: (trace, at, known) =>
    distinct(
      first.ends(trace, at, known).flatMap((end) =>
        range(min, Math.min(max, trace.length)).flatMap((gap) => {
          const ends = second.ends(trace, end + gap, known);
          return gap > 0 ? ends : ends.filter((last) => end >= at && last >= end);
        }),
      ),
    ),
});

const repeat = (body, min, max) => ({
  text: `(${body.text} [*${min}:${max}])`,
  ends(trace, at, known) {
    const rounds = [[at - 1]];
    while (rounds.length <= max)
      rounds.push(distinct(rounds.at(-1).flatMap((end) => body.ends(trace, end + 1, known))));
    return distinct(rounds.slice(min).flat());
  },
});

function sequence(below, depth, mayWait) {
  const part = () => sequence(below, depth - 1, mayWait);
  const [min, one] = [below(3), TESTS[below(TESTS.length)]];
  const max = min + below(3);
  const forms = [
    () => one,
    () => delay(part(), min, max, part()),
    () => delay(ANY, min, mayWait && max > 2 ? Infinity : max, part()),
    () => repeat(part(), 1 + (min % 2), 2),
    () => delay(part(), 1, 1, delay(repeat(one, 0, 2), 1, 1, part())),
    (sides = [part(), part()]) => ({
      text: `(${sides[0].text} or ${sides[1].text})`,
      ends: (...args) => sides.flatMap(({ ends }) => ends(...args)),
    }),
    (body = part()) => ({
      text: `((${one.text}) throughout ${body.text})`,
      ends: (trace, at, known) =>
        body
          .ends(trace, at, known)
          .filter((end) => range(at, end).every((each) => one.ends(trace, each, known).length)),
    }),
  ];
  return forms[depth === 0 ? 0 : below(forms.length)]();
}

const matches = (seq, trace, at) =>
  seq.ends(trace, at, trace.length - 1).filter((end) => end >= at && end < trace.length);

/** `failures` gives the cycles in which the attempt from `at` is found to fail. */
function property(below, depth) {
  const [form, cause] = [depth === 0 ? 0 : below(6), sequence(below, below(3), depth > 0)];
  if (form === 5) return { text: `not ${cause.text}`, failures: (trace, at) => matches(cause, trace, at) };
  if (form === 0) {
    const { text, ends } = sequence(below, below(3), false);
    const failures = (trace, at) =>
      range(at, trace.length - 1)
        .filter((known) => ends(trace, at, known).length === 0)
        .slice(0, 1);
    return { text, failures };
  }
  const [gap, effect] = [form % 2, property(below, below(depth))];
  return {
    text: `${cause.text} ${gap ? "|=>" : "|->"} ${effect.text}`,
    failures: (trace, at) => matches(cause, trace, at).flatMap((end) => effect.failures(trace, end + gap)),
  };
}

export function randomProperty(below) {
  const [{ text, failures }, isDisabled] = [property(below, 2), below(2) === 1];
  const survives = (trace, at, end) => !isDisabled || !trace.slice(at, end + 1).some(({ rst }) => rst);
  return {
    text: `@(posedge clk) ${isDisabled ? "disable iff (rst) " : ""}${text}`,
    failures: (trace) =>
      distinct(
        trace.flatMap((_, at) => failures(trace, at).filter((end) => survives(trace, at, end))),
      ).toSorted((x, y) => x - y),
  };
}

export const randomTrace = (below, length) =>
  range(1, length).map(() => ({
    a: below(2),
    b: Math.min(below(3), 1),
    c: below(2),
    rst: Number(below(9) === 0),
  }));
